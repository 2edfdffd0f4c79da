#include "firstbyte.h"
#include "firstbyte_pins.h"

static void dense(int layer, const int8_t *in, int8_t *out)
{
    fb_set("layer", layer);
    fb_set("out_ready", 1);
    for (int sent = 0, received = 0; received < 8; fb_clock()) {
        fb_set("in_valid", sent < 8);
        fb_set("in_data", in[sent % 8]);
        if (sent < 8 && fb_get("in_ready"))
            sent++;
        if (fb_get("out_valid"))
            out[received++] = fb_get("out_data");
    }
}

void fb_run(const void *input)
{
    int8_t hidden[8], logits[8];

    dense(0, static_cast<const int8_t *>(input), hidden);
    FB_TAP("hidden", hidden, 8);
    dense(1, hidden, logits);
    FB_TAP("logits", logits, 8);
}
