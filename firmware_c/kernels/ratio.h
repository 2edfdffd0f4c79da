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

/* The nearest integer, with ties away from zero, limited to +-INT32_MAX. */
int32_t fw_round(double value);

/* The e for which 2^(e - 1) <= ratio < 2^e. */
int32_t fw_exponent(double ratio);

/* Split a ratio >= 0 into multiplier * 2^(shift - 31), as TensorFlow Lite's QuantizeMultiplier
 * does. The shift is -31 to 30. */
fb_ratio fw_split(double ratio);

/* The same with ZTA-Q's 16-bit multiplier, for a given shift. It is held in the top half of a Q31
 * multiplier, where it gives the same products. */
fb_ratio fw_split_16(double ratio, int32_t shift);

/* How an arithmetic rounds, in all but ZTA-Q's layers with weights. */
static inline fw_rounding fw_rounding_of(int32_t arithmetic)
{
    return arithmetic == FB_SINGLE ? FW_SINGLE : FW_DOUBLE;
}

/* x * ratio */
static inline int32_t fw_scale(int32_t x, fb_ratio ratio, fw_rounding rounding)
{
    const int32_t raised = fw_shift_left(x, fw_max(ratio.shift, 0));
    const int32_t right = fw_max(-ratio.shift, 0);

    switch (rounding) {
    case FW_DOUBLE:
        return fw_shift_ties_away(fw_q31_product(raised, ratio.multiplier), right);
    case FW_SINGLE: /* whichever step drops the last bit does the rounding */
        return fw_shift_ties_up(fw_high_word(raised, ratio.multiplier, right ? 0 : FW_Q31_HALF),
                                right);
    default:
        return fw_shift_floor(fw_high_word(raised, ratio.multiplier, 0), right);
    }
}

#endif
