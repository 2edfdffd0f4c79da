/* Max pooling. Input and output share a scale and zero point, so codes compare directly. */
#include "firstbyte_kernels.h"

typedef struct {
    int32_t begin, end;
} span;

/* The part of a window that lies inside an axis of `size` elements. */
static span clip(int32_t begin, int32_t length, int32_t size)
{
    const int32_t end = begin + length;
    const span inside = {begin > 0 ? begin : 0, end < size ? end : size};
    return inside;
}

static void pool_window(const int8_t *input, int32_t width, int32_t channels, span rows,
                        span columns, int8_t *restrict maxima)
{
    for (int32_t c = 0; c < channels; c++) {
        maxima[c] = INT8_MIN;
    }
    for (int32_t y = rows.begin; y < rows.end; y++) {
        for (int32_t x = columns.begin; x < columns.end; x++) {
            const int8_t *pixel = input + (y * width + x) * channels;
            for (int32_t c = 0; c < channels; c++) {
                maxima[c] = (int8_t)(pixel[c] > maxima[c] ? pixel[c] : maxima[c]);
            }
        }
    }
}

fb_status fb_max_pool(const fb_pool_layer *layer, const int8_t *input, int8_t *output,
                      void *scratch)
{
    const fb_shape *shape = &layer->input;
    const fb_window *window = &layer->window;
    (void)scratch;

    for (int32_t y = 0; y < layer->output.height; y++) {
        const int32_t top = y * window->stride_h - window->pad_top;
        const span rows = clip(top, window->kernel_h, shape->height);

        for (int32_t x = 0; x < layer->output.width; x++) {
            const int32_t left = x * window->stride_w - window->pad_left;
            const span columns = clip(left, window->kernel_w, shape->width);

            pool_window(input, shape->width, shape->channels, rows, columns, output);
            output += shape->channels;
        }
    }
    return FB_OK;
}
