#include "kernels/requantize.h"

#include "kernels/float32.h"
#include "kernels/integer_scale.h"

/* ---- Once a layer: each channel's multiplier ---- */

fw_rule fw_rule_of(const fb_quantization *quantization)
{
    if (quantization->integer.multipliers) {
        return FW_INTEGER_SCALE;
    }
    switch (quantization->arithmetic) {
    case FB_FLOAT32:
        return FW_FLOAT32;
    case FW_LITERT_DENSE:
        return FW_FLOAT64;
    default:
        return FW_FIXED_POINT;
    }
}

static double ratio_of(const fb_quantization *q, int32_t channel)
{
    return (double)q->input_scale * q->weight_scales[channel] / q->output_scale;
}

static void derive_float32(fw_requantizer *r)
{
    const fb_quantization *q = r->quantization;

    for (int32_t c = 0; c < r->channels; c++) {
        const fw_float32 product = q->input_scale * q->weight_scales[c];
        r->ratios[c] = product / q->output_scale;
    }
}

static int32_t largest_exponent(const fw_requantizer *r)
{
    int32_t largest = INT32_MIN;

    for (int32_t c = 0; c < r->channels; c++) {
        largest = fw_max(largest, fw_exponent(ratio_of(r->quantization, c)));
    }
    return largest;
}

static void derive_fixed_point(fw_requantizer *r)
{
    const int32_t arithmetic = r->quantization->arithmetic;
    const bool shares_shift = arithmetic == FB_ZTAQ_V0;
    const bool rounds_down = shares_shift || arithmetic == FB_ZTAQ_V1;
    const bool has_16_bits = rounds_down || arithmetic == FB_ZTAQ;
    const int32_t shared = shares_shift ? largest_exponent(r) : 0;

    r->rounding = rounds_down ? FW_FLOOR : fw_rounding_of(arithmetic);
    for (int32_t c = 0; c < r->channels; c++) {
        const double real = ratio_of(r->quantization, c);
        const fb_ratio ratio = has_16_bits
                                   ? fw_split_16(real, shares_shift ? shared : fw_exponent(real))
                                   : fw_split(real);
        r->multipliers[c] = ratio.multiplier;
        r->shifts[c] = ratio.shift;
    }
}

size_t fw_requantizer_scratch(int32_t channels)
{
    return 2 * sizeof(int32_t) * (size_t)channels;
}

fw_requantizer fw_prepare_requantizer(const fb_quantization *quantization, const int32_t *bias,
                                      int32_t channels, void *scratch)
{
    fw_requantizer r = {
        .quantization = quantization,
        .bias = bias,
        .channels = channels,
        .rule = fw_rule_of(quantization),
    };
    if (r.rule == FW_FIXED_POINT) {
        r.multipliers = scratch;
        r.shifts = r.multipliers + channels;
        derive_fixed_point(&r);
    } else if (r.rule == FW_FLOAT32) {
        r.ratios = scratch;
        derive_float32(&r);
    }
    return r;
}

/* ---- For each sum: its steps above the output's zero point, then its code ---- */

static int32_t scale_in_float32(int32_t x, float ratio, float low, float high)
{
    const fw_float32 converted = (float)x;
    const fw_float32 product = converted * ratio;

    /* The clamp's bounds are whole numbers, so it may come before the rounding. Here it keeps the
     * conversion in range, and stands between the multiply and the add, which must not fuse. */
    const float raised = product > low ? product : low;
    const float value = raised < high ? raised : high;

    /* Not roundf(): the sum itself rounds, which takes 0.49999997 to 1. */
    const fw_float32 sum = value + (value >= 0.0f ? 0.5f : -0.5f);
    return (int32_t)sum;
}

static inline void scale_in_fixed_point(fw_requantizer r, fw_rounding rounding,
                                        int32_t *restrict sums)
{
    for (int32_t c = 0; c < r.channels; c++) {
        const fb_ratio ratio = {r.multipliers[c], r.shifts[c]};
        sums[c] = fw_scale(fw_wrapping_add(sums[c], r.bias[c]), ratio, rounding);
    }
}

/* Each rule and rounding has a loop of its own, with no branch inside, so that it vectorises. */
static void scale_pixel(fw_requantizer r, int32_t *restrict sums)
{
    const fb_quantization *q = r.quantization;

    switch (r.rule) {
    case FW_FIXED_POINT:
        if (r.rounding == FW_DOUBLE) {
            scale_in_fixed_point(r, FW_DOUBLE, sums);
        } else if (r.rounding == FW_SINGLE) {
            scale_in_fixed_point(r, FW_SINGLE, sums);
        } else {
            scale_in_fixed_point(r, FW_FLOOR, sums);
        }
        break;
    case FW_FLOAT32:
        for (int32_t c = 0; c < r.channels; c++) {
            sums[c] = scale_in_float32(fw_wrapping_add(sums[c], r.bias[c]), r.ratios[c],
                                       (float)(q->output_min - q->output_zero_point),
                                       (float)(q->output_max - q->output_zero_point));
        }
        break;
    case FW_FLOAT64:
        for (int32_t c = 0; c < r.channels; c++) {
            sums[c] = fw_round(fw_wrapping_add(sums[c], r.bias[c]) * ratio_of(q, c));
        }
        break;
    case FW_INTEGER_SCALE:
        for (int32_t c = 0; c < r.channels; c++) {
            sums[c] = fw_apply_integer_scale(q, c, sums[c], r.bias[c]);
        }
        break;
    }
}

void fw_requantize_sums(const fw_requantizer *requantizer, uint32_t *sums, int32_t pixels,
                        int8_t *restrict output)
{
    const fw_requantizer r = *requantizer;
    const fb_quantization *q = r.quantization;
    int32_t *steps = (int32_t *)sums;

    for (int32_t p = 0; p < pixels; p++) {
        scale_pixel(r, steps + p * r.channels);
    }
    for (int32_t i = 0; i < pixels * r.channels; i++) {
        output[i] = fw_code(steps[i], q->output_zero_point, q->output_min, q->output_max);
    }
}
