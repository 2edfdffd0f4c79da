#include "firstbyte.h"
#include "kernels.h"
#include "weights.h"

static int8_t ping[28 * 28 * 32], pong[14 * 14 * 32];

int classify(const int8_t *image) {
    conv3x3(&CONV1, image, 28, 1, ping);    FB_TAP("conv1", ping, 28 * 28 * 32);
    max_pool(ping, 28, 32, pong);           FB_TAP("pool1", pong, 14 * 14 * 32);
    conv3x3(&CONV2, pong, 14, 32, ping);    FB_TAP("conv2", ping, 14 * 14 * 64);
    max_pool(ping, 14, 64, pong);           FB_TAP("pool2", pong, 7 * 7 * 64);
    dense(&DENSE1, pong, 7 * 7 * 64, ping); FB_TAP("dense1", ping, 128);
    dense(&LOGITS, ping, 128, pong);        FB_TAP("logits", pong, 10);

    int best = 0;
    for (int n = 1; n < 10; n++)
        if (pong[n] > pong[best]) best = n;
    return best;
}

void fb_run(const void *input) { FB_CLASS(classify(input)); }
