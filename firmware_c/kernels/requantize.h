#ifndef FW_REQUANTIZE_H
#define FW_REQUANTIZE_H

#include "firstbyte_kernels.h"

/* Derive the multipliers of output channels `first` to `first + count - 1`. */
void fw_multipliers(const fb_quantization *quantization, int32_t first, int32_t count,
                    float *multipliers);

/* Turn `count` accumulators, bias included, into output codes, each by its own multiplier. */
void fw_requantize(const fb_quantization *quantization, const float *multipliers,
                   const int32_t *accumulators, int32_t count, int8_t *output);

#endif
