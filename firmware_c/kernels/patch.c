#include "kernels/patch.h"

#include "kernels/bytes.h"
#include "kernels/fixed_point.h"

int32_t fw_patch_size(const fb_conv_layer *layer)
{
    const int32_t channels = layer->input.channels / layer->groups;
    return layer->window.kernel_h * layer->window.kernel_w * channels;
}

void fw_copy_patch(const fw_patches *patches, int32_t position, int32_t first_channel,
                   int32_t channels, int8_t *patch)
{
    /* Copies, since a byte store may alias *patches and would force a reload of every field. */
    const fb_shape shape = patches->shape;
    const fb_window window = patches->window;
    const int32_t top = position / patches->output_width * window.stride_h - window.pad_top;
    const int32_t left = position % patches->output_width * window.stride_w - window.pad_left;

    /* Where a kernel row's taps lie side by side in the image, they move as one run. */
    const bool adjacent = window.dilation_w == 1 && channels == shape.channels && left >= 0 &&
                          left + window.kernel_w <= shape.width;
    const int32_t taps = adjacent ? window.kernel_w : 1, run = taps * channels;

    for (int32_t row = 0; row < window.kernel_h; row++) {
        for (int32_t column = 0; column < window.kernel_w; column += taps) {
            const int32_t y = top + row * window.dilation_h;
            const int32_t x = left + column * window.dilation_w;

            if (fw_within(y, shape.height) && fw_within(x, shape.width)) {
                const int8_t *pixel = patches->input + (y * shape.width + x) * shape.channels;
                fw_copy(pixel + first_channel, run, patch);
            } else {
                fw_fill(patches->zero_point, run, patch);
            }
            patch += run;
        }
    }
}
