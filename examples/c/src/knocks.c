/* Tells three kinds of knock apart, from 8 samples of a 3-axis accelerometer. */
#include "board_hal.h"
#include "firstbyte.h"
#include "weights.h"

enum { SAMPLES = 8, AXES = 3, CHANNELS = 4, CLASSES = 3, ZERO_POINT = -20, PADDING = 0 };

static int8_t conv[SAMPLES][CHANNELS], pool[SAMPLES / 2 * CHANNELS];
static int32_t logits[CLASSES];

static int8_t filter(const int8_t *samples, int t, int c) {
    int32_t sum = BIAS[c];
    for (int k = 0; k < 3 * AXES; k++) {
        const int i = (t - 1) * AXES + k;
        const int sample = i < 0 || i >= SAMPLES * AXES ? PADDING : samples[i];
        sum += (sample - ZERO_POINT) * FILTERS[c * 3 * AXES + k];
    }
    sum >>= 8;
    return sum < 0 ? 0 : sum > 127 ? 127 : sum;
}

static int classify(const int8_t *samples) {
    HAL_LED(1);
    for (int t = 0; t < SAMPLES; t++)
        for (int c = 0; c < CHANNELS; c++) conv[t][c] = filter(samples, t, c);
    FB_TAP("conv", conv, sizeof conv);

    for (int i = 0; i < (int)sizeof pool; i++) {
        const int t = i / CHANNELS * 2, c = i % CHANNELS;
        pool[i] = conv[t][c] > conv[t + 1][c] ? conv[t][c] : conv[t + 1][c];
    }
    FB_TAP("pool", pool, sizeof pool);

    int best = 0;
    for (int n = 0; n < CLASSES; n++) {
        logits[n] = 0;
        for (int i = 0; i < (int)sizeof pool; i++)
            logits[n] += pool[i] * MATRIX[n * sizeof pool + i];
        if (logits[n] > logits[best]) best = n;
    }
    FB_TAP("logits", logits, sizeof logits);
    HAL_LED(0);
    return best;
}

void fb_run(const void *input) { FB_CLASS(classify(input)); }

int main(void) {
    int8_t samples[SAMPLES * AXES];
    for (;;) {
        hal_read_accelerometer(samples, sizeof samples);
        hal_report(classify(samples));
    }
}
