#include "kernels.h"

#include <math.h>
#include <string.h>

/* Where there is a ReLU the zero point is -128, so saturating applies it. */
static int8_t requantize(const struct layer *layer, int32_t sum) {
    const long code = lroundf((float)sum * layer->scale) + layer->output_zero;
    return code < -128 ? -128 : code > 127 ? 127 : code;
}

static int32_t dot(const int8_t *in, const int8_t *weights, int count, int zero) {
    int32_t sum = 0;
    for (int i = 0; i < count; i++) sum += (in[i] - zero) * weights[i];
    return sum;
}

void conv3x3(const struct layer *layer, const int8_t *in, int side, int channels, int8_t *out) {
    /* A copy with a frame around it keeps bounds checks out of the inner loop. */
    static int8_t framed[16 * 16 * 32];
    const int pitch = (side + 2) * channels, span = 3 * channels;
    memset(framed, 0, sizeof framed);
    for (int y = 0; y < side; y++)
        memcpy(framed + (y + 1) * pitch + channels, in + y * side * channels, side * channels);

    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            for (int n = 0; n < layer->outputs; n++) {
                int32_t sum = layer->bias[n];
                for (int row = 0; row < 3; row++)
                    sum += dot(framed + (y + row) * pitch + x * channels,
                               layer->weights + (n * 3 + row) * span, span, layer->input_zero);
                *out++ = requantize(layer, sum);
            }
}

static int8_t larger(int8_t a, int8_t b) { return a > b ? a : b; }

void max_pool(const int8_t *in, int side, int channels, int8_t *out) {
    for (int y = 0; y < side; y += 2)
        for (int x = 0; x < side; x += 2)
            for (int c = 0; c < channels; c++) {
                const int8_t *top = in + (y * side + x) * channels + c, *low = top + side * channels;
                *out++ = larger(larger(top[0], top[channels]), larger(low[0], low[channels]));
            }
}

void dense(const struct layer *layer, const int8_t *in, int inputs, int8_t *out) {
    for (int n = 0; n < layer->outputs; n++) {
        const int32_t sum = dot(in, layer->weights + n * inputs, inputs, layer->input_zero);
        out[n] = requantize(layer, sum + layer->bias[n]);
    }
}
