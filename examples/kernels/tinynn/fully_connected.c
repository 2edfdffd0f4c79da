#include "tinynn.h"

static int8_t finish(const tnn_params *p, uint32_t sum) {
    const int bits = 31 - p->shift;
    const int64_t product = (int64_t)(int32_t)sum * p->multiplier;
    const int64_t y = ((product + (1LL << (bits - 1))) >> bits) + p->output_offset;
    return (int8_t)(y < p->min ? p->min : y > p->max ? p->max : y);
}

void tnn_fully_connected(const tnn_params *p, const int8_t *x, const int8_t *w, const int32_t *bias,
                         int rows, int columns, int16_t *work, int8_t *y) {
    for (int i = 0; i < columns; i++) work[i] = (int16_t)(x[i] + p->input_offset);

    for (int block = 0; block < rows / 4; block++) {
        for (int row = 4 * block; row < 4 * block + 4 && row < rows; row++) {
            uint32_t sum = (uint32_t)bias[row];
            for (int i = 0; i < columns; i++) sum += (uint32_t)(work[i] * w[row * columns + i]);
            y[row] = finish(p, sum);
        }
    }
}
