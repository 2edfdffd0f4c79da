/* Max and average pooling. Input and output share a scale and zero point, so both work on raw
 * codes. Padding takes no part. */
#include "firstbyte_kernels.h"
#include "kernels/bytes.h"
#include "kernels/fixed_point.h"

/* The part of a window that lies inside the image. */
typedef struct {
    const int8_t *corner;
    int32_t rows, columns, channels;
    int32_t row_stride;
} region;

static region region_at(const fb_pool_layer *layer, const int8_t *input, int32_t position)
{
    const fb_shape *shape = &layer->input;
    const fb_window *window = &layer->window;
    const int32_t y = position / layer->output.width * window->stride_h - window->pad_top;
    const int32_t x = position % layer->output.width * window->stride_w - window->pad_left;
    const int32_t top = fw_max(y, 0), left = fw_max(x, 0);

    return (region){
        .corner = input + (top * shape->width + left) * shape->channels,
        .rows = fw_min(y + window->kernel_h, shape->height) - top,
        .columns = fw_min(x + window->kernel_w, shape->width) - left,
        .channels = shape->channels,
        .row_stride = shape->width * shape->channels,
    };
}

static void take_maxima(region window, int8_t low, int8_t high, int8_t *restrict maxima)
{
    fw_fill(low, window.channels, maxima);
    for (int32_t y = 0; y < window.rows; y++) {
        for (int32_t x = 0; x < window.columns; x++) {
            const int8_t *pixel = window.corner + y * window.row_stride + x * window.channels;
            for (int32_t c = 0; c < window.channels; c++) {
                maxima[c] = (int8_t)fw_min(fw_max(maxima[c], pixel[c]), high);
            }
        }
    }
}

fb_status fb_max_pool(const fb_pool_layer *layer, const int8_t *input, int8_t *output,
                      void *scratch)
{
    (void)scratch;

    for (int32_t p = 0; p < layer->output.height * layer->output.width; p++) {
        take_maxima(region_at(layer, input, p), (int8_t)layer->output_min,
                    (int8_t)layer->output_max, output + p * layer->output.channels);
    }
    return FB_OK;
}

/* Ties move away from the model's code 0, which is neither real 0 nor, in uint8, our code 0. */
static int32_t average(region window, int32_t channel, int32_t code_offset)
{
    const int32_t count = window.rows * window.columns;
    int64_t sum = (int64_t)count * code_offset;

    for (int32_t y = 0; y < window.rows; y++) {
        for (int32_t x = 0; x < window.columns; x++) {
            sum += window.corner[y * window.row_stride + x * window.channels + channel];
        }
    }
    return (int32_t)((sum + (sum < 0 ? -count : count) / 2) / count) - code_offset;
}

fb_status fb_average_pool(const fb_pool_layer *layer, const int8_t *input, int8_t *output,
                          void *scratch)
{
    (void)scratch;

    for (int32_t p = 0; p < layer->output.height * layer->output.width; p++) {
        const region window = region_at(layer, input, p);
        for (int32_t c = 0; c < window.channels; c++) {
            const int32_t code = average(window, c, layer->code_offset);
            *output++ = (int8_t)fw_clamp(code, layer->output_min, layer->output_max);
        }
    }
    return FB_OK;
}
