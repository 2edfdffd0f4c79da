#ifndef FW_INTEGER_SCALE_H
#define FW_INTEGER_SCALE_H

#include "firstbyte_kernels.h"

/* Scale a channel's sum and bias by the layer's own rule, to steps above the zero point. */
int32_t fw_apply_integer_scale(const fb_quantization *quantization, int32_t channel, int32_t sum,
                               int32_t bias);

#endif
