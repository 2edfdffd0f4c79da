/* Kernels that only write zeros, so that what is left of a run is the harness. */
#include <string.h>

#include "firstbyte_kernels.h"

#define IMAGE l->output.height * l->output.width * l->output.channels
#define IDLE(name, type, size, ...) \
    fb_status name(const type *l, __VA_ARGS__, int8_t *output, void *scratch) { \
        memset(output, 0, (size_t)(size)); \
        return FB_OK; \
    }

IDLE(fb_conv, fb_conv_layer, IMAGE, const int8_t *input)
IDLE(fb_depthwise, fb_depthwise_layer, IMAGE, const int8_t *input)
IDLE(fb_dense, fb_dense_layer, l->outputs, const int8_t *input)
IDLE(fb_max_pool, fb_pool_layer, IMAGE, const int8_t *input)
IDLE(fb_average_pool, fb_pool_layer, IMAGE, const int8_t *input)
IDLE(fb_add, fb_binary_layer, l->size, const int8_t *a, const int8_t *b)
IDLE(fb_softmax, fb_softmax_layer, l->rows * l->row_size, const int8_t *input)
IDLE(fb_reshape, fb_reshape_layer, l->size, const int8_t *input)
