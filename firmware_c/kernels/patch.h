/* The input window behind one output of a convolution: a row of the im2col matrix. */
#ifndef FW_PATCH_H
#define FW_PATCH_H

#include "firstbyte_kernels.h"

/* An image, and the window that slides over it. */
typedef struct {
    const int8_t *input;
    fb_shape shape;
    fb_window window;
    int32_t output_width;
    int32_t zero_point; /* what taps outside the image hold */
} fw_patches;

/* Those of an fb_conv_layer or an fb_depthwise_layer. */
#define FW_PATCHES(layer, image)                                                  \
    ((fw_patches){(image), (layer)->input, (layer)->window, (layer)->output.width, \
                  (layer)->quantization.input_zero_point})

/* Taps in one filter: kernel rows * kernel columns * input channels of its group. */
int32_t fw_patch_size(const fb_conv_layer *layer);

/* Copy the window of output `position` (row-major) into `patch`, as
 * [kernel row][kernel column][`channels` input channels from `first_channel` on]. */
void fw_copy_patch(const fw_patches *patches, int32_t position, int32_t first_channel,
                   int32_t channels, int8_t *patch);

#endif
