/* Splitting ratios, with no libm: a double's exponent is read from its bits. */
#include "kernels/ratio.h"

typedef union {
    double value;
    uint64_t bits;
} float64;

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, LEAST_SHIFT = -31, MOST_SHIFT = 30 };

int32_t fw_round(double value)
{
    const double magnitude = value < 0 ? -value : value;
    const double limited = magnitude < INT32_MAX ? magnitude : INT32_MAX;
    const int32_t whole = (int32_t)limited;
    const int32_t nearest = whole + (limited - whole >= 0.5);
    return value < 0 ? -nearest : nearest;
}

int32_t fw_exponent(double ratio)
{
    const float64 number = {.value = ratio};
    return (int32_t)(number.bits >> FRACTION_BITS) - EXPONENT_BIAS + 1;
}

static double power_of_two(int32_t exponent)
{
    const float64 number = {.bits = (uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS};
    return number.value;
}

static fb_ratio within_limits(int32_t multiplier, int32_t shift)
{
    const fb_ratio zero = {0, 0}, ratio = {multiplier, fw_min(shift, MOST_SHIFT)};
    return shift < LEAST_SHIFT ? zero : ratio;
}

fb_ratio fw_split(double ratio)
{
    if (ratio == 0) {
        return (fb_ratio){0, 0};
    }
    const int32_t shift = fw_exponent(ratio);
    const double multiplier = ratio * power_of_two(31 - shift);

    if (multiplier >= INT32_MAX + 0.5) { /* it would round to 2^31 */
        return within_limits(FW_Q31_HALF, shift + 1);
    }
    return within_limits(fw_round(multiplier), shift);
}

fb_ratio fw_split_16(double ratio, int32_t shift)
{
    const int32_t multiplier = fw_min(fw_round(ratio * power_of_two(15 - shift)), INT16_MAX);
    return within_limits(multiplier << 16, shift);
}
