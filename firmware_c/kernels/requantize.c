#include "kernels/requantize.h"

#include <float.h>

/* Every step must round to float32. Where registers are wider (x87), some compilers round
 * only on a store to memory, so force one. */
#if FLT_EVAL_METHOD == 0
typedef float float32;
#else
typedef volatile float float32;
#endif

static double ratio_of(const fb_quantization *q, int32_t channel)
{
    return (double)q->input_scale * q->weight_scales[channel] / q->output_scale;
}

size_t fw_requantizer_scratch(int32_t channels)
{
    return 2 * sizeof(int32_t) * (size_t)channels;
}

fw_requantizer fw_prepare_requantizer(const fb_quantization *q, const int32_t *bias,
                                      int32_t channels, void *scratch)
{
    fw_requantizer r = {q, bias, channels, FW_FIXED_POINT, FW_DOUBLE,
                        scratch, (int32_t *)scratch + channels, scratch};
    const int32_t arithmetic = q->arithmetic;

    if (q->integer.multipliers) {
        r.rule = FW_INTEGER_SCALE;
    } else if (arithmetic == FW_LITERT_DENSE) {
        r.rule = FW_FLOAT64;
    } else if (arithmetic == FB_FLOAT32) {
        r.rule = FW_FLOAT32;
        for (int32_t c = 0; c < channels; c++) {
            const float32 product = q->input_scale * q->weight_scales[c];
            r.ratios[c] = product / q->output_scale;
        }
    } else {
        int32_t largest = INT32_MIN;
        for (int32_t c = 0; c < channels; c++) {
            largest = fw_max(largest, fw_exponent(ratio_of(q, c)));
        }
        r.rounding = arithmetic == FB_SINGLE ? FW_SINGLE
                     : arithmetic > FB_ZTAQ  ? FW_FLOOR
                                             : FW_DOUBLE;
        for (int32_t c = 0; c < channels; c++) {
            const double real = ratio_of(q, c);
            const int32_t shift = arithmetic == FB_ZTAQ_V0 ? largest : fw_exponent(real);
            const fb_ratio ratio = arithmetic < FB_ZTAQ ? fw_split(real) : fw_split_16(real, shift);
            r.multipliers[c] = ratio.multiplier;
            r.shifts[c] = ratio.shift;
        }
    }
    return r;
}

static int32_t add_half_and_truncate(float value)
{
    const float raised = value > -512.0f ? value : -512.0f;
    const float near = raised < 512.0f ? raised : 512.0f;
    const float32 sum = near + (near >= 0.0f ? 0.5f : -0.5f);
    return (int32_t)sum;
}

void fw_requantize_sums(const fw_requantizer *r, uint32_t *sums, int32_t pixels, int8_t *output)
{
    const fb_quantization *q = r->quantization;
    const int32_t zero_point = q->output_zero_point;

    for (int32_t i = 0; i < pixels * r->channels; i++) {
        const int32_t c = i % r->channels;
        const int32_t accumulator = fw_signed(sums[i] + (uint32_t)r->bias[c]);
        const int32_t scaled =
            r->rule == FW_FIXED_POINT
                ? fw_scale(accumulator, (fb_ratio){r->multipliers[c], r->shifts[c]}, r->rounding)
                : add_half_and_truncate((float)accumulator * r->ratios[c]);

        output[i] = (int8_t)(zero_point + fw_clamp(scaled, q->output_min - zero_point,
                                                   q->output_max - zero_point));
    }
}
