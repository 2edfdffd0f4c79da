/* A ratio of scales as an integer multiplier and shift, and the ways to multiply by one. */
#ifndef FW_RATIO_H
#define FW_RATIO_H

#include "firstbyte_kernels.h"
#include "kernels/fixed_point.h"

typedef enum {
    FW_DOUBLE, /* the Q31 product with ties up, then the right shift with ties away from zero */
    FW_SINGLE, /* one rounding of the whole product, with ties up */
    FW_FLOOR   /* the Q31 product and the right shift both round down */
} fw_rounding;

/* The e for which 2^(e - 1) <= |ratio| < 2^e. */
int32_t fw_exponent(double ratio);

/* Split a ratio into multiplier * 2^(shift - 31), as TensorFlow Lite's QuantizeMultiplier does. */
fb_ratio fw_split(double ratio);

/* ZTA-Q's 16-bit multiplier of `ratio` for a given shift. It is held in the top half of a Q31
 * multiplier, where it gives the same products. */
fb_ratio fw_split_16(double ratio, int32_t shift);

static inline int32_t fw_scale(int32_t x, fb_ratio ratio, fw_rounding rounding)
{
    const int32_t left = fw_max(ratio.shift, 0), right = fw_max(-ratio.shift, 0);
    const int64_t product = (int64_t)fw_signed((uint32_t)x << left) * ratio.multiplier;

    switch (rounding) {
    case FW_DOUBLE:
        return (int32_t)fw_shift_ties_away(fw_shift_ties_up(product, 31), right);
    case FW_SINGLE:
        return (int32_t)fw_shift_ties_up(product, 31 + right);
    default:
        return (int32_t)fw_shift_floor(product, 31 + right);
    }
}

#endif
