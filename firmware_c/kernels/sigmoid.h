/* Logistic and tanh, from steps above the input's zero point to steps above the output's. */
#ifndef FW_SIGMOID_H
#define FW_SIGMOID_H

#include "firstbyte_kernels.h"

int32_t fw_logistic(const fb_activation_layer *layer, int32_t x);
int32_t fw_tanh(const fb_activation_layer *layer, int32_t x);

#endif
