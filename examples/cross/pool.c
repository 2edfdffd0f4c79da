#include <string.h>

#include "firstbyte_kernels.h"

#if defined(__ARM_FEATURE_MVE)
#include <arm_mve.h>
#endif

typedef char code;

/* best = max(best, pixel), channel by channel. */
static void raise_to(code *best, const code *pixel, int channels) {
    int c = 0;
#if defined(__ARM_FEATURE_MVE)
    for (; c + 16 <= channels; c += 16) {
        int8_t *lanes = (int8_t *)best + c;
        vst1q_s8(lanes, vmaxq_s8(vld1q_s8(lanes), vld1q_s8((const int8_t *)pixel + c)));
    }
#elif defined(__ARM_FEATURE_DSP)
    for (; c + 4 <= channels; c += 4) {
        uint32_t a, b, larger;
        memcpy(&a, best + c, 4);
        memcpy(&b, pixel + c, 4);
        __asm__("usub8 %0, %1, %2; sel %0, %1, %2" : "=&r"(larger) : "r"(a), "r"(b));
        memcpy(best + c, &larger, 4);
    }
#endif
    for (; c < channels; c++)
        if (pixel[c] > best[c]) best[c] = pixel[c];
}

fb_status fb_max_pool(const fb_pool_layer *layer, const int8_t *in, int8_t *out, void *scratch) {
    const fb_window *w = &layer->window;
    const int channels = layer->input.channels, width = layer->input.width;
    const int bottom = (layer->output.height - 1) * w->stride_h + w->kernel_h;
    const int right = (layer->output.width - 1) * w->stride_w + w->kernel_w;
    const int padded = w->pad_top || w->pad_left || bottom > layer->input.height || right > width;
    if (padded || layer->output_max < 127) return FB_DECLINED;

    for (int y = 0; y < layer->output.height; y++) {
        for (int x = 0; x < layer->output.width; x++, out += channels) {
            memset(out, layer->output_min, channels);
            for (int k = 0; k < w->kernel_h * w->kernel_w; k++) {
                const int row = y * w->stride_h + k / w->kernel_w;
                const int column = x * w->stride_w + k % w->kernel_w;
                const int8_t *pixel = in + (row * width + column) * channels;
                raise_to((code *)out, (const code *)pixel, channels);
            }
        }
    }
    return FB_OK;
}
