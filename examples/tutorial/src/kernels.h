#pragma once
#include <stdint.h>

struct layer {
    const int8_t *weights;
    const int32_t *bias;
    int outputs;
    int input_zero, output_zero;
    float scale;
};

/* Images are square, with channels last. */
void conv3x3(const struct layer *layer, const int8_t *in, int side, int channels, int8_t *out);
void max_pool(const int8_t *in, int side, int channels, int8_t *out);
void dense(const struct layer *layer, const int8_t *in, int inputs, int8_t *out);
