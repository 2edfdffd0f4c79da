/* What a simulated accelerator offers the harness. Firmware on a board needs none of it. */
#ifndef FIRSTBYTE_BENCH_H
#define FIRSTBYTE_BENCH_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Start afresh: fill all state with junk drawn from `seed` (any value), then reset. */
void fb_bench_power_on(uint32_t seed);

/* Bus transfers since power-on. A layer that makes any ran on the accelerator. */
uint64_t fb_bench_transfers(void);

/* Clock cycles since power-on, or 0 from a model that has no clock. */
uint64_t fb_bench_cycles(void);

/* NULL, or a sentence on the first thing that went wrong on the bus since power-on. */
const char *fb_bench_fault(void);

#ifdef __cplusplus
}
#endif

#endif
