#include "kernels/patch.h"

#include <stdbool.h>

int32_t fw_patch_size(const fb_conv_layer *layer)
{
    return layer->window.kernel_h * layer->window.kernel_w * (layer->input.channels / layer->groups);
}

static bool within(int32_t index, int32_t size)
{
    return index >= 0 && index < size;
}

void fw_copy_patch(const fw_patches *patches, int32_t position, int32_t first_channel,
                   int32_t channels, int8_t *restrict patch)
{
    const fb_shape shape = patches->shape;
    const fb_window window = patches->window;
    const int32_t top = position / patches->output_width * window.stride_h - window.pad_top;
    const int32_t left = position % patches->output_width * window.stride_w - window.pad_left;

    for (int32_t row = 0; row < window.kernel_h; row++) {
        for (int32_t column = 0; column < window.kernel_w; column++) {
            const int32_t y = top + row * window.dilation_h;
            const int32_t x = left + column * window.dilation_w;

            if (within(y, shape.height) && within(x, shape.width)) {
                const int8_t *pixel = patches->input + (y * shape.width + x) * shape.channels;
                for (int32_t c = 0; c < channels; c++) {
                    patch[c] = pixel[first_channel + c];
                }
            } else {
                for (int32_t c = 0; c < channels; c++) {
                    patch[c] = (int8_t)patches->zero_point;
                }
            }
            patch += channels;
        }
    }
}
