/* The input window behind one output of a convolution: a row of the im2col matrix. */
#include "kernels/patch.h"

#include <stdbool.h>

int32_t fw_patch_size(const fb_conv_layer *layer)
{
    return layer->window.kernel_h * layer->window.kernel_w * layer->input.channels;
}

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
