#include <stdint.h>

#include "firstbyte.h"

struct engine {
    uint32_t start, done;
    int8_t input[8], output[8];
};

#define ENGINE ((volatile struct engine *)0x43C00000)

static void dense(int layer, const int8_t *in, int8_t *out)
{
    for (int i = 0; i < 8; i++)
        ENGINE->input[i] = in[i];
    ENGINE->done = 0;
    ENGINE->start = layer;
    while (!ENGINE->done) {
    }
    for (int i = 0; i < 8; i++)
        out[i] = ENGINE->output[i];
}

void fb_run(const void *input)
{
    int8_t hidden[8], logits[8];

    dense(0, input, hidden);
    FB_TAP("hidden", hidden, 8);
    dense(1, hidden, logits);
    FB_TAP("logits", logits, 8);
}
