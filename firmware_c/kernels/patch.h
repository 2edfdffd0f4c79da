#ifndef FW_PATCH_H
#define FW_PATCH_H

#include "firstbyte_kernels.h"

/* Taps in one output's window: kernel rows * kernel columns * input channels. */
int32_t fw_patch_size(const fb_conv_layer *layer);

/* Copy the window of output `position` (row-major) into `patch`, in the weights' order.
 * Taps outside the input get the input zero point. */
void fw_gather_patch(const fb_conv_layer *layer, const int8_t *input, int32_t position,
                     int8_t *patch);

#endif
