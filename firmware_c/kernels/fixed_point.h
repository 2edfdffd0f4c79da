/* Integer division by powers of two, under each rounding that the arithmetics use.
 *
 * Sums that may wrap are held unsigned, because signed overflow is undefined.
 */
#ifndef FW_FIXED_POINT_H
#define FW_FIXED_POINT_H

#include <stdint.h>

static inline int32_t fw_min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t fw_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static inline int32_t fw_clamp(int32_t x, int32_t low, int32_t high)
{
    return fw_min(fw_max(x, low), high);
}

/* A plain cast would be implementation-defined past INT32_MAX. This compiles to nothing. */
static inline int32_t fw_signed(uint32_t bits)
{
    return bits <= INT32_MAX ? (int32_t)bits : -(int32_t)(UINT32_MAX - bits) - 1;
}

/* floor(x / 2^n). C leaves >> of a negative number to the compiler; this is one shift too. */
static inline int64_t fw_shift_floor(int64_t x, int32_t n)
{
    return x < 0 ? ~(~x >> n) : x >> n;
}

/* x / 2^n, with ties toward +infinity. */
static inline int64_t fw_shift_ties_up(int64_t x, int32_t n)
{
    return fw_shift_floor(x + ((INT64_C(1) << n) >> 1), n);
}

static inline int64_t fw_shift_ties_away(int64_t x, int32_t n)
{
    return x < 0 ? -fw_shift_ties_up(-x, n) : fw_shift_ties_up(x, n);
}

#endif
