/* The buffers that the C under test is given: junk-filled, misaligned, and between guard bytes. */
#define _POSIX_C_SOURCE 200112L
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#ifdef FB_SANITIZED /* The sanitizer guards each allocation itself, against reads too. */
enum { GUARD = 0, MARGIN = 0 };
#else /* The margin lets a long overrun be reported before it wrecks the heap. */
enum { GUARD = 256, MARGIN = 16384 };
#endif

typedef struct {
    char *memory;
    size_t capacity, size;
    int8_t *data;
    const int8_t *original; /* of an input */
    int junk, flip;
} buffer;

static buffer *slots;
static size_t slot_count;

void fb_copy(int8_t *to, const int8_t *from, size_t size, int flip) {
    if (!flip) memcpy(to, from, size);
    else for (size_t i = 0; i < size; i++) to[i] = (int8_t)(from[i] ^ flip);
}

/* A multiple of 64, with room for `size` bytes after it. */
static int8_t *reserve(buffer *b, size_t size) {
#ifdef FB_SANITIZED
    free(b->memory);
    if (posix_memalign((void **)&b->memory, 64, size)) abort();
    return (int8_t *)b->memory;
#else
    if (!b->memory || b->capacity < size) {
        b->memory = fb_allocate(b->memory, size + 2 * MARGIN);
        b->capacity = size;
    }
    return (int8_t *)(b->memory + MARGIN - (uintptr_t)b->memory % 64);
#endif
}

static buffer *guard(size_t slot, size_t size, size_t offset, int junk) {
    for (; slot_count <= slot; slot_count++) {
        slots = fb_allocate(slots, (slot_count + 1) * sizeof *slots);
        memset(&slots[slot_count], 0, sizeof *slots);
    }
    buffer *b = &slots[slot];
    b->data = reserve(b, offset + size) + offset;
    b->size = size, b->junk = junk, b->original = NULL;
    memset(b->data - GUARD, junk, GUARD);
    memset(b->data + size, junk, GUARD);
    return b;
}

int8_t *fb_place(size_t slot, size_t size, size_t offset, int junk) {
    return memset(guard(slot, size, offset, junk)->data, junk, size);
}

int8_t *fb_place_input(size_t slot, const int8_t *codes, size_t size, int flip, fb_conditions c) {
    buffer *b = guard(slot, size, slot ? c.other_inputs : c.input, c.junk);
    b->original = codes, b->flip = flip;
    fb_copy(b->data, codes, size, flip);
    return b->data;
}

static int untouched(const int8_t *guard_bytes, int junk) {
    uint8_t changes = 0;
    for (int i = 0; i < GUARD; i++) changes |= (uint8_t)(guard_bytes[i] ^ junk);
    return !changes;
}

void fb_inspect(size_t slot, const char *who, const char *what) {
    const buffer *b = &slots[slot];
    const int before = !untouched(b->data - GUARD, b->junk);
    if (before || !untouched(b->data + b->size, b->junk)) {
        fb_stop(FB_ON_OVERRUN, "%s wrote outside its %s, %s of its %lu bytes", who, what,
                before ? "before the start" : "past the end", (unsigned long)b->size);
    }
    if (b->original) {
        fb_copy(b->data, b->data, b->flip ? b->size : 0, b->flip);
        if (memcmp(b->data, b->original, b->size))
            fb_stop(FB_ON_OVERRUN, "%s wrote to its input, which is read-only", who);
    }
}

/* So that an uninitialised local shows. A bare-metal stack may be too small for it. */
void fb_soil_stack(int junk) {
#ifdef __unix__
    char stack[4096];
    memset(stack, junk, sizeof stack);
    __asm__ volatile("" : : "r"(stack) : "memory");
#else
    (void)junk;
#endif
}

void fb_free_slots(void) {
    while (slot_count) free(slots[--slot_count].memory);
    free(slots);
    slots = NULL;
}
