/* The demo CNN: matrix products on the accelerator, and the rest on the CPU. */
#include "firstbyte.h"
#include "tile.h"

#define PARAMETERS ((const int8_t *)0x40000000)
#define IMAGE ((const int8_t *)0x40100000)

struct layer {
    int depth, outputs;   /* the weights are a depth x outputs matrix */
    int weights, bias;    /* offsets in PARAMETERS */
    float multiplier;
    int input_zero, output_zero;
};

#include "model.h"

static int8_t ping[28 * 28 * 32], pong[14 * 14 * 32], patches[14 * 14 * 288];

static int min(int a, int b) { return a < b ? a : b; }

static int8_t requantize(const struct layer *layer, int32_t sum)
{
    const float scaled = (float)sum * layer->multiplier;
    const int code = (int)(scaled + (scaled >= 0 ? 0.5f : -0.5f)) + layer->output_zero;
    return code < -128 ? -128 : min(code, 127); /* which is ReLU too, at zero point -128 */
}

static void multiply(const struct layer *layer, const int8_t *in, int rows, int8_t *out)
{
    const int8_t *weights = PARAMETERS + layer->weights;
    const int32_t *bias = (const int32_t *)(PARAMETERS + layer->bias);

    for (int n0 = 0; n0 < layer->outputs; n0 += 8) {
        const int width = min(8, layer->outputs - n0);
        int32_t offset[8];

        for (int n = 0; n < width; n++) {
            offset[n] = bias[n0 + n];
            for (int k = 0; k < layer->depth; k++)
                offset[n] -= layer->input_zero * weights[k * layer->outputs + n0 + n];
        }
        for (int m0 = 0; m0 < rows; m0 += 8) {
            const int height = min(8, rows - m0);

            for (int k0 = 0; k0 < layer->depth; k0 += 8) {
                int8_t x[8][8] = {{0}}, w[8][8] = {{0}};

                for (int k = 0; k < min(8, layer->depth - k0); k++) {
                    for (int m = 0; m < height; m++)
                        x[m][k] = in[(m0 + m) * layer->depth + k0 + k];
                    for (int n = 0; n < width; n++)
                        w[k][n] = weights[(k0 + k) * layer->outputs + n0 + n];
                }
                tile_multiply(x, w, height, k0 == 0);
            }
            for (int m = 0; m < height; m++)
                for (int n = 0; n < width; n++)
                    out[(m0 + m) * layer->outputs + n0 + n] =
                        requantize(layer, tile_sum(m, n) + offset[n]);
        }
    }
}

static void convolve(const struct layer *layer, const int8_t *in, int side, int8_t *out)
{
    const int channels = layer->depth / 9;
    int8_t *next = patches;

    for (int pixel = 0; pixel < side * side; pixel++)
        for (int tap = 0; tap < 9; tap++) {
            const int y = pixel / side + tap / 3 - 1, x = pixel % side + tap % 3 - 1;
            const int inside = y >= 0 && y < side && x >= 0 && x < side;

            for (int c = 0; c < channels; c++)
                *next++ = inside ? in[(y * side + x) * channels + c] : layer->input_zero;
        }
    multiply(layer, patches, side * side, out);
}

static void pool(const int8_t *in, int side, int channels, int8_t *out)
{
    for (int y = 0; y < side; y += 2)
        for (int x = 0; x < side; x += 2)
            for (int c = 0; c < channels; c++, out++) {
                *out = -128;
                for (int i = 0; i < 4; i++) {
                    const int8_t code = in[((y + i / 2) * side + x + i % 2) * channels + c];
                    if (code > *out)
                        *out = code;
                }
            }
}

void fb_run(const void *input)
{
    (void)input; /* it is at IMAGE too */
    convolve(&conv1, IMAGE, 28, ping);  FB_TAP("conv1", ping, 28 * 28 * 32);
    pool(ping, 28, 32, pong);           FB_TAP("pool1", pong, 14 * 14 * 32);
    convolve(&conv2, pong, 14, ping);   FB_TAP("conv2", ping, 14 * 14 * 64);
    pool(ping, 14, 64, pong);           FB_TAP("pool2", pong, 7 * 7 * 64);
    multiply(&dense1, pong, 1, ping);   FB_TAP("dense1", ping, 128);
    multiply(&logits, ping, 1, pong);   FB_TAP("logits", pong, 10);
}
