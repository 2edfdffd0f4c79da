/* A hand-quantized layer's own rule: (accumulator * multiplier) >> shift, in 64 bits. */
#include "kernels/integer_scale.h"

#include "kernels/fixed_point.h"

/* x / 2^shift. Each rounding rounds down after adding a little, or nothing. */
static int64_t divide(int64_t x, int32_t shift, int32_t rounding)
{
    const int64_t divisor = INT64_C(1) << shift;
    const int64_t ties_up = divisor / 2, ties_down = (divisor - 1) / 2;

    switch (rounding) {
    case FB_TRUNCATE:
        x += x < 0 ? divisor - 1 : 0;
        break;
    case FB_HALF_UP:
        x += ties_up;
        break;
    case FB_HALF_AWAY:
        x += x < 0 ? ties_down : ties_up;
        break;
    case FB_HALF_EVEN:
        x += x & divisor ? ties_up : ties_down;
        break;
    }
    return x < 0 ? ~(~x >> shift) : x >> shift;
}

int32_t fw_apply_integer_scale(const fb_quantization *quantization, int32_t channel, int32_t sum,
                               int32_t bias)
{
    const fb_integer_scale *rule = &quantization->integer;
    const int64_t accumulator = rule->bias_after ? sum : fw_wrapping_add(sum, bias);
    const int64_t steps =
        divide(accumulator * rule->multipliers[channel], rule->shifts[channel], rule->rounding) +
        (rule->bias_after ? bias : 0);

    if (rule->wraps) {
        const int32_t lowest = INT8_MIN - quantization->output_zero_point;
        return lowest + (uint8_t)(steps - lowest);
    }
    return steps < INT32_MIN ? INT32_MIN : steps > INT32_MAX ? INT32_MAX : (int32_t)steps;
}
