/* Fixed-point steps on 32-bit integers, each defined by C99 for every value.
 *
 * In a Qn number, the low n bits are the fraction. Whatever may wrap is computed unsigned,
 * because signed overflow is undefined.
 */
#ifndef FW_FIXED_POINT_H
#define FW_FIXED_POINT_H

#include <stdbool.h>
#include <stdint.h>

#define FW_Q31_HALF (INT32_C(1) << 30)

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

static inline bool fw_within(int32_t index, int32_t size)
{
    return index >= 0 && index < size;
}

/* A plain cast would be implementation-defined past INT32_MAX. This compiles to nothing. */
static inline int32_t fw_signed(uint32_t bits)
{
    return bits <= INT32_MAX ? (int32_t)bits : -(int32_t)(UINT32_MAX - bits) - 1;
}

static inline int32_t fw_wrapping_add(int32_t a, int32_t b)
{
    return fw_signed((uint32_t)a + (uint32_t)b);
}

/* floor(log2(x)), for x >= 1. */
static inline int32_t fw_top_bit(int32_t x)
{
    int32_t bit = 0;

    while (x >>= 1) {
        bit++;
    }
    return bit;
}

/* x * 2^n, or the nearest multiple of 2^n that is an int32. */
static inline int32_t fw_shift_left(int32_t x, int32_t n)
{
    const int32_t limit = INT32_MAX >> n;
    return fw_signed((uint32_t)fw_clamp(x, ~limit, limit) << n);
}

/* floor(x / 2^n), for n <= 31. C leaves >> of a negative number to the compiler. */
static inline int32_t fw_shift_floor(int32_t x, int32_t n)
{
    return x < 0 ? ~(~x >> n) : x >> n;
}

/* x / 2^n with ties toward +infinity, for n <= 31: add 1 if the highest dropped bit is set. */
static inline int32_t fw_shift_ties_up(int32_t x, int32_t n)
{
    return fw_shift_floor(x, n) + (int32_t)((uint32_t)x << 1 >> n & 1);
}

/* x / 2^n with ties away from zero, for n <= 31. */
static inline int32_t fw_shift_ties_away(int32_t x, int32_t n)
{
    const int32_t dropped = INT32_MAX >> (31 - n); /* a mask of those bits */
    return fw_shift_floor(x, n) + ((x & dropped) > (dropped >> 1) + (x < 0));
}

/* floor((a * b + nudge) / 2^31) */
static inline int32_t fw_high_word(int32_t a, int32_t b, int32_t nudge)
{
    return fw_signed((uint32_t)((uint64_t)((int64_t)a * b + nudge) >> 31));
}

/* The Q31 product a * b / 2^31, with ties toward +infinity. */
static inline int32_t fw_q31_product(int32_t a, int32_t b)
{
    return fw_high_word(a, b, FW_Q31_HALF);
}

/* The code that lies `steps` above the zero point, clamped. Adding last cannot overflow. */
static inline int8_t fw_code(int32_t steps, int32_t zero_point, int32_t low, int32_t high)
{
    return (int8_t)(fw_clamp(steps, low - zero_point, high - zero_point) + zero_point);
}

#endif
