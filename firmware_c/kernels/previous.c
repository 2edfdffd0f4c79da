/* From int32 accumulators to int8 codes, under the `float32` arithmetic. */
#include "kernels/requantize.h"

#include <float.h>

/* Every step must round to float32. Where registers are wider (x87), some compilers round
 * only on a store to memory, so force one. */
#if FLT_EVAL_METHOD == 0
typedef float float32;
#else
typedef volatile float float32;
#endif

void fw_multipliers(const fb_quantization *quantization, int32_t first, int32_t count,
                    float *multipliers)
{
    for (int32_t i = 0; i < count; i++) {
        const float32 product = quantization->input_scale * quantization->weight_scales[first + i];
        multipliers[i] = product / quantization->output_scale;
    }
}

static float clamp(float value, float low, float high)
{
    const float raised = value > low ? value : low;
    return raised < high ? raised : high;
}

/* Not roundf(): the sum itself rounds, which takes 0.49999997 to 1. */
static int32_t add_half_and_truncate(float value)
{
    const float32 sum = value + (value >= 0.0f ? 0.5f : -0.5f);
    return (int32_t)sum;
}

void fw_requantize(const fb_quantization *quantization, const float *multipliers,
                   const int32_t *accumulators, int32_t count, int8_t *output)
{
    const int32_t zero_point = quantization->output_zero_point;
    const float low = (float)(quantization->output_min - zero_point);
    const float high = (float)(quantization->output_max - zero_point);

    for (int32_t i = 0; i < count; i++) {
        const float32 accumulator = (float)accumulators[i];
        const float32 scaled = accumulator * multipliers[i];

        /* The bounds are whole numbers, so clamping before rounding gives the same code as
         * clamping after. Here it also keeps the conversion to int32 in range, and stands
         * between the multiply and the add, so that a compiler cannot fuse them. */
        output[i] = (int8_t)(add_half_and_truncate(clamp(scaled, low, high)) + zero_point);
    }
}
/* The input window behind one output of a convolution: a row of the im2col matrix. */
#include "kernels/patch.h"

#include <stdbool.h>


static bool within(int32_t index, int32_t size)
{
    return index >= 0 && index < size;
}

void fw_gather_patch(const fb_conv_layer *layer, const int8_t *input, int32_t position,
                     int8_t *patch)
{
    /* Copies, since a byte store may alias *layer and would force a reload of every field. */
    const fb_shape shape = layer->input;
    const fb_window window = layer->window;
    const int8_t padding = (int8_t)layer->quantization.input_zero_point;
    const int32_t top = position / layer->output.width * window.stride_h - window.pad_top;
    const int32_t left = position % layer->output.width * window.stride_w - window.pad_left;

    for (int32_t row = 0; row < window.kernel_h; row++) {
        for (int32_t column = 0; column < window.kernel_w; column++) {
            const int32_t y = top + row * window.dilation_h;
            const int32_t x = left + column * window.dilation_w;

            if (within(y, shape.height) && within(x, shape.width)) {
                const int8_t *pixel = input + (y * shape.width + x) * shape.channels;
                for (int32_t c = 0; c < shape.channels; c++) {
                    patch[c] = pixel[c];
                }
            } else {
                for (int32_t c = 0; c < shape.channels; c++) {
                    patch[c] = padding;
                }
            }
            patch += shape.channels;
        }
    }
}
