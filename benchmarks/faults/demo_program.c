/* The demo network with its model compiled in. Layer n of the four with weights rounds ties to
 * even if bit n of TIES is set, and scales in float64 if that of WIDE is. */
#include <math.h>
#include <stdint.h>

#include "firstbyte.h"
#include "model.h"

static int8_t requantize(int n, int32_t sum)
{
    const float *s = scales[n], product = (float)sum * (s[0] * s[1] / s[2]);
    const long steps = WIDE >> n & 1   ? lround(sum * ((double)s[0] * s[1] / s[2]))
                       : TIES >> n & 1 ? lrintf(product)
                                       : (long)(product + (product >= 0 ? 0.5f : -0.5f));
    const long code = steps + zero_points[n + 1];
    return (int8_t)(code < -128 ? -128 : code > 127 ? 127 : code);
}

/* A dense layer is one with a kernel and an image of side 1. */
static void convolve(int n, int side, int kernel, int depth, int channels, const int8_t *in,
                     int8_t *out)
{
    for (int p = 0; p < side * side; p++) {
        for (int c = 0; c < channels; c++) {
            int32_t sum = biases[n][c];
            for (int k = 0; k < kernel * kernel; k++) {
                const int y = p / side + k / kernel - kernel / 2;
                const int x = p % side + k % kernel - kernel / 2;
                const int8_t *filter = weights[n] + (c * kernel * kernel + k) * depth;
                for (int i = 0; i < depth && y >= 0 && y < side && x >= 0 && x < side; i++) {
                    sum += (in[(y * side + x) * depth + i] - zero_points[n]) * filter[i];
                }
            }
            *out++ = requantize(n, sum);
        }
    }
}

static void pool(int side, int channels, const int8_t *in, int8_t *out)
{
    for (int p = 0; p < side * side; p++) {
        for (int c = 0; c < channels; c++, out++) {
            *out = -128;
            for (int k = 0; k < 4; k++) {
                const int y = p / side * 2 + k / 2, x = p % side * 2 + k % 2;
                const int8_t code = in[(y * 2 * side + x) * channels + c];
                *out = code > *out ? code : *out;
            }
        }
    }
}

void fb_run(const void *input)
{
    static int8_t a[25088], b[6272];

    convolve(0, 28, 3, 1, 32, input, a);
    FB_TAP("conv1", a, 25088);
    pool(14, 32, a, b);
    FB_TAP("pool1", b, 6272);
    convolve(1, 14, 3, 32, 64, b, a);
    FB_TAP("conv2", a, 12544);
    pool(7, 64, a, b);
    FB_TAP("pool2", b, 3136);
    convolve(2, 1, 1, 3136, 128, b, a);
    FB_TAP("dense1", a, 128);
    convolve(3, 1, 1, 128, 10, a, b);
    FB_TAP("logits", b, 10);
}
