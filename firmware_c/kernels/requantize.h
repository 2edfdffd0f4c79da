/* From a layer's sums of products to its output codes, under any arithmetic. */
#ifndef FW_REQUANTIZE_H
#define FW_REQUANTIZE_H

#include "kernels/ratio.h"

/* LiteRT's dense layers, unlike its convolutions, scale in float64. fb_dense asks for that by
 * passing this arithmetic on to fb_conv. */
enum { FW_LITERT_DENSE = FB_OTHER + 1 };

typedef enum {
    FW_FIXED_POINT, /* tflm, litert's convolutions, single and ZTA-Q */
    FW_FLOAT32,
    FW_FLOAT64,
    FW_INTEGER_SCALE /* the layer's own rule */
} fw_rule;

typedef struct {
    const fb_quantization *quantization;
    const int32_t *bias;
    int32_t channels;
    fw_rule rule;

    /* Under FW_FIXED_POINT, which hardware can take over, channel c's code before its zero point
     * and clamp is fw_scale(bias[c] + sum, {multipliers[c], shifts[c]}, rounding). */
    fw_rounding rounding;
    int32_t *multipliers, *shifts;

    float *ratios; /* under FW_FLOAT32 */
} fw_requantizer;

fw_rule fw_rule_of(const fb_quantization *quantization);

/* Bytes of scratch that a requantizer keeps its tables in: a multiple of 4, aligned to 4. */
size_t fw_requantizer_scratch(int32_t channels);

/* Pick the layer's rule, and derive each output channel's multiplier from the scales. */
fw_requantizer fw_prepare_requantizer(const fb_quantization *quantization, const int32_t *bias,
                                      int32_t channels, void *scratch);

/* Turn `sums`, which are [pixels][channels] and have no bias yet, into as many codes.
 * It overwrites the sums. */
void fw_requantize_sums(const fw_requantizer *requantizer, uint32_t *sums, int32_t pixels,
                        int8_t *output);

#endif
