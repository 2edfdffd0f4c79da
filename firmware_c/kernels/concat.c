/* Concatenation. Only in a uint8 model may an input be quantized otherwise than the output. */
#include "kernels/bytes.h"
#include "kernels/float32.h"
#include "kernels/ratio.h"

enum { UINT8_OFFSET = 128 };

/* In float32, on the model's own uint8 codes: each product rounds, so the offset matters. */
static void rescale(const int8_t *input, int32_t count, fb_codes from, fb_codes to, int8_t *output)
{
    const fw_float32 inverse = 1.0f / to.scale;
    const fw_float32 gain = from.scale * inverse;
    const fw_float32 offset = (float)-(from.zero_point + UINT8_OFFSET) * gain;

    for (int32_t i = 0; i < count; i++) {
        /* Volatile, so that no compiler fuses this multiply with the add. */
        const volatile float product = (float)(input[i] + UINT8_OFFSET) * gain;
        const fw_float32 value = product + offset;
        output[i] = fw_code(fw_round(value), to.zero_point, INT8_MIN, INT8_MAX);
    }
}

fb_status fb_concat(const fb_concat_layer *layer, const int8_t *const *inputs, int8_t *output,
                    void *scratch)
{
    (void)scratch;

    for (int32_t row = 0; row < layer->rows; row++) {
        for (int32_t i = 0; i < layer->count; i++) {
            const fb_codes from = {layer->scales[i], layer->zero_points[i]}, to = layer->output;
            const int32_t size = layer->row_sizes[i];

            if (from.scale == to.scale && from.zero_point == to.zero_point) {
                fw_copy(inputs[i] + row * size, size, output);
            } else {
                rescale(inputs[i] + row * size, size, from, to, output);
            }
            output += size;
        }
    }
    return FB_OK;
}
