/* Between simulated hardware and the harness. Firmware on a board needs none of it. */
#ifndef FIRSTBYTE_BENCH_H
#define FIRSTBYTE_BENCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What the simulation may define. The counters are read before each layer is copied. ---- */

/* Start afresh: fill all state with junk drawn from `seed` (any value), then reset. */
void fb_bench_power_on(uint32_t seed);

/* Before and after each call of fb_run. */
void fb_bench_begin(const void *input, size_t size);
void fb_bench_end(void);

/* Before a tap copies this memory, which may be the hardware's own. */
void fb_bench_reach(const void *data, size_t size);

/* Bus transfers since power-on. A layer that makes any ran on the accelerator. */
uint64_t fb_bench_transfers(void);

/* Those of finished codes. A layer that makes any was requantized in hardware. */
uint64_t fb_bench_requantized(void);

/* Clock cycles since power-on, or 0 from a model that has no clock. */
uint64_t fb_bench_cycles(void);

/* NULL, or a sentence on the first thing that went wrong on the bus since power-on. */
const char *fb_bench_fault(void);

/* ---- What it may call. Sentences are formatted as by printf. ---- */

/* End the run: with a finding against the target, or because the check cannot be made. */
void fb_bench_fail(const char *format, ...) __attribute__((noreturn));
void fb_bench_refuse(const char *format, ...) __attribute__((noreturn));

/* Have the result say something about how the target ran. */
void fb_bench_remark(const char *format, ...);

/* Say that a slow layer is still being worked on. */
void fb_bench_pulse(void);

#ifdef __cplusplus
}
#endif

#endif
