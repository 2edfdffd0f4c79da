/* Functions of one code. Each maps steps above the input's zero point to steps above the
 * output's. */
#include "kernels/ratio.h"
#include "kernels/sigmoid.h"

enum { CODES = 256 };

/* Only its clamp tells one kind of ReLU from another. */
static int32_t sloped(const fb_activation_layer *layer, int32_t x, double slope)
{
    const fb_ratio ratio = fw_split(layer->input.scale * slope / layer->output.scale);
    return fw_scale(x, ratio, fw_rounding_of(layer->arithmetic));
}

static int32_t limit_to_16_bits(int32_t x)
{
    return fw_clamp(x, INT16_MIN, INT16_MAX);
}

/* From 1/128 of an input step to `scale`, with a Q15 multiplier. */
static fb_ratio swish_ratio(const fb_activation_layer *layer, double scale)
{
    const double real = layer->input.scale / 128.0 / scale;
    const fb_ratio ratio = fw_split(layer->arithmetic == FB_LITERT ? (float)real : real);
    return (fb_ratio){limit_to_16_bits(fw_shift_ties_up(ratio.multiplier, 16)), ratio.shift};
}

/* x * clamp(x / 6 + 1/2, 0, 1), in the 16-bit steps of TensorFlow Lite's kernel. */
static int32_t hard_swish(const fb_activation_layer *layer, int32_t x)
{
    const fb_ratio to_third = swish_ratio(layer, 3.0 / 32768);
    const fb_ratio to_output = swish_ratio(layer, layer->output.scale);
    const int32_t fine = x * 128;

    /* x / 3 in Q15. The last bit of a left shift waits until after the multiply. */
    int32_t third = limit_to_16_bits(fw_shift_left(fine, fw_max(to_third.shift - 1, 0)));
    third = fw_shift_ties_up(third * to_third.multiplier, 15);
    third = to_third.shift > 0 ? limit_to_16_bits(2 * third)
                               : fw_shift_ties_away(third, -to_third.shift);

    const int32_t gate = (third + 32768) / 2;
    const int32_t gated = gate * fw_shift_ties_up(fine * to_output.multiplier, 15) / 32768;
    return fw_shift_ties_away(gated, -to_output.shift);
}

static int32_t activate(const fb_activation_layer *layer, int32_t x)
{
    switch (layer->function) {
    case FB_RELU:
        return sloped(layer, x, 1);
    case FB_LEAKY_RELU:
        return sloped(layer, x, x < 0 ? layer->alpha : 1);
    case FB_LOGISTIC:
        return fw_logistic(layer, x);
    case FB_TANH:
        return fw_tanh(layer, x);
    default:
        return hard_swish(layer, x);
    }
}

static int8_t output_code(const fb_activation_layer *layer, int32_t code)
{
    const int32_t steps = activate(layer, code - layer->input.zero_point);
    return fw_code(steps, layer->output.zero_point, layer->output_min, layer->output_max);
}

fb_status fb_activation(const fb_activation_layer *layer, const int8_t *input,
                        int8_t *restrict output, void *scratch)
{
    int8_t table[CODES];
    (void)scratch;

    if (layer->size < CODES) { /* a table would not pay for itself */
        for (int32_t i = 0; i < layer->size; i++) {
            output[i] = output_code(layer, input[i]);
        }
        return FB_OK;
    }
    for (int32_t code = INT8_MIN; code <= INT8_MAX; code++) {
        table[(uint8_t)code] = output_code(layer, code);
    }
    for (int32_t i = 0; i < layer->size; i++) {
        output[i] = table[(uint8_t)input[i]];
    }
    return FB_OK;
}

/* Changing the scale is a ReLU that cuts nothing off. */
fb_status fb_quantize(const fb_quantize_layer *layer, const int8_t *input, int8_t *output,
                      void *scratch)
{
    const fb_activation_layer relu = {
        .arithmetic = layer->arithmetic,
        .size = layer->size,
        .function = FB_RELU,
        .input = layer->input,
        .output = layer->output,
        .output_min = INT8_MIN,
        .output_max = INT8_MAX,
    };
    return fb_activation(&relu, input, output, scratch);
}
