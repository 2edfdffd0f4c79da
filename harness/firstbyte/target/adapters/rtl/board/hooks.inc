// Part of memory.cpp: every call that gcc and clang put into code for the thread sanitizer.
extern "C" {

#define ACCESSES(form, size, store)                                                                \
    void __tsan_##form##read##size(void *address) { reach_scalar(address, size, kLoad); }          \
    void __tsan_##form##write##size(void *address) { reach_scalar(address, size, store); }
#define SIZE(size)                                                                                 \
    ACCESSES(, size, kPlainStore) ACCESSES(volatile_, size, kStore)                                \
    ACCESSES(unaligned_, size, kStore)
SIZE(1) SIZE(2) SIZE(4) SIZE(8) SIZE(16)

void __tsan_read_range(void *address, size_t size) { reach(address, size, kLoad); }
void __tsan_write_range(void *address, size_t size) { reach(address, size, kStore); }

// The C library is not compiled with hooks, so the linker sends these calls here.
void *__wrap_memmove(void *to, const void *from, size_t size)
{
    reach(from, size, kLoad);
    reach(to, size, kStore);
    return __real_memmove(to, from, size);
}

void *__wrap_memset(void *to, int value, size_t size)
{
    reach(to, size, kStore);
    return __real_memset(to, value, size);
}

[[gnu::alias("__wrap_memmove")]] decltype(__wrap_memmove) __wrap_memcpy, __tsan_memcpy,
    __tsan_memmove;
[[gnu::alias("__wrap_memset")]] decltype(__wrap_memset) __tsan_memset;

// There is one thread, so atomic operations are ordinary ones.
#define LOAD(at) (reach(at, sizeof *at, kLoad), *at)
#define STORE(at, value) (reach(at, sizeof *at, kStore), *at = (value))
#define UPDATE(bits, name, result)                                                                 \
    uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t *at, uint##bits##_t value) \
    {                                                                                              \
        const uint##bits##_t old = LOAD(at);                                                       \
        STORE(at, result);                                                                         \
        return old;                                                                                \
    }
#define ATOMICS(bits)                                                                              \
    uint##bits##_t __tsan_atomic##bits##_load(volatile uint##bits##_t *at) { return LOAD(at); }    \
    void __tsan_atomic##bits##_store(volatile uint##bits##_t *at, uint##bits##_t value)            \
    {                                                                                              \
        STORE(at, value);                                                                          \
    }                                                                                              \
    UPDATE(bits, exchange, value) UPDATE(bits, fetch_add, old + value)                             \
    UPDATE(bits, fetch_sub, old - value) UPDATE(bits, fetch_and, old & value)                      \
    UPDATE(bits, fetch_or, old | value) UPDATE(bits, fetch_xor, old ^ value)
ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)

void __sanitizer_cov_trace_pc() { branch(); }

void __tsan_atomic_thread_fence() {}
void __tsan_atomic_signal_fence() {}
void __tsan_init() {}
void __tsan_func_entry() {}
void __tsan_func_exit() {}
void __tsan_vptr_read() {}
void __tsan_vptr_update() {}
}
