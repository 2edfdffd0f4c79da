/* Splitting ratios, with no libm: a double's exponent is read from its bits. */
#include "kernels/ratio.h"

typedef union {
    double value;
    uint64_t bits;
} float64;

enum { FRACTION_BITS = 52, EXPONENT_MASK = 0x7FF, EXPONENT_BIAS = 1023 };

int32_t fw_exponent(double ratio)
{
    const float64 number = {.value = ratio};
    return (int32_t)(number.bits >> FRACTION_BITS & EXPONENT_MASK) - EXPONENT_BIAS + 1;
}

static double power_of_two(int32_t exponent)
{
    const float64 number = {.bits = (uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS};
    return number.value;
}

/* ratio * 2^exponent, with ties away from zero. Only the conversion to an integer drops bits. */
static int64_t to_fixed(double ratio, int32_t exponent)
{
    return fw_shift_ties_away((int64_t)(ratio * power_of_two(exponent + 1)), 1);
}

fb_ratio fw_split(double ratio)
{
    int32_t shift = fw_exponent(ratio);

    if (shift < -32) {
        return (fb_ratio){0, 0};
    }
    int64_t multiplier = to_fixed(ratio, 31 - shift);
    if (multiplier > INT32_MAX) {
        multiplier /= 2;
        shift++;
    }
    return shift < -31 ? (fb_ratio){0, 0} : (fb_ratio){(int32_t)multiplier, fw_min(shift, 30)};
}

fb_ratio fw_split_16(double ratio, int32_t shift)
{
    const int32_t multiplier = fw_min((int32_t)to_fixed(ratio, 15 - shift), INT16_MAX);
    return shift < -31 ? (fb_ratio){0, 0} : (fb_ratio){multiplier << 16, fw_min(shift, 30)};
}
