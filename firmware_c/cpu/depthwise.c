/* Depthwise convolution on the CPU, one output row at a time.
 *
 * The input rows under the kernel are widened into lines that include the padding and have a
 * value for each output channel. Every tap is then the same multiply, channel by channel.
 *
 * Channels go a whole vector at a time, so a pixel's last vector may run on into the next pixel.
 * The sums that it leaves there are overwritten, and each array ends with a vector to spare.
 */
#include "cpu/widen.h"
#include "kernels/requantize.h"

/* Values in each array of the scratch. */
typedef struct {
    int32_t line; /* one padded row */
    int32_t lines, weights, sums;
} dimensions;

static dimensions measure(const fb_depthwise_layer *layer)
{
    const fb_window *window = &layer->window;
    const int32_t channels = layer->output.channels;
    const int32_t last_tap = (layer->output.width - 1) * window->stride_w +
                             (window->kernel_w - 1) * window->dilation_w;
    dimensions size;
    size.line = (last_tap + 1) * channels;
    size.lines = window->kernel_h * size.line + FW_VECTOR;
    size.weights = window->kernel_h * window->kernel_w * channels + FW_VECTOR;
    size.sums = layer->output.width * channels + FW_VECTOR;
    return size;
}

size_t fb_depthwise_scratch(const fb_depthwise_layer *layer)
{
    const dimensions size = measure(layer);
    return fw_requantizer_scratch(layer->output.channels) + sizeof(uint32_t) * (size_t)size.sums +
           sizeof(int16_t) * (size_t)(size.weights + size.lines);
}

/* Widen input row `y` into a line. The line's left and right padding is 0 already. */
static void load_line(const fb_depthwise_layer *layer, const int8_t *input, int32_t y,
                      int32_t length, int16_t *line)
{
    const int32_t zero_point = layer->quantization.input_zero_point, copies = layer->multiplier;
    const int32_t row = layer->input.width * layer->input.channels;
    const int32_t start = fw_min(layer->window.pad_left * layer->output.channels, length);
    const int32_t count = fw_min(row, (length - start) / copies);

    if (!fw_within(y, layer->input.height)) {
        fw_repeat(0, length, line);
    } else if (copies == 1) {
        fw_widen(input + y * row, zero_point, count, line + start);
    } else {
        for (int32_t i = 0; i < count; i++) {
            fw_repeat(input[y * row + i] - zero_point, copies, line + start + i * copies);
        }
    }
}

/* Sum a vector of channels over one window, whose top left tap is at `values`. */
static void sum_window(const fb_depthwise_layer *layer, int32_t line, const int16_t *values,
                       const int16_t *weights, uint32_t *sums)
{
    const fb_window window = layer->window;
    const int32_t channels = layer->output.channels;

    for (int32_t c = 0; c < FW_VECTOR; c++) {
        sums[c] = 0;
    }
    for (int32_t row = 0; row < window.kernel_h; row++) {
        for (int32_t column = 0; column < window.kernel_w; column++) {
            const int16_t *tap = values + row * line + column * window.dilation_w * channels;
            for (int32_t c = 0; c < FW_VECTOR; c++) {
                sums[c] += (uint32_t)(tap[c] * weights[c]);
            }
            weights += channels;
        }
    }
}

fb_status fb_depthwise(const fb_depthwise_layer *layer, const int8_t *input, int8_t *output,
                       void *scratch)
{
    const fb_window window = layer->window;
    const int32_t width = layer->output.width, channels = layer->output.channels;
    const dimensions size = measure(layer);
    const fw_requantizer requantizer =
        fw_prepare_requantizer(&layer->quantization, layer->bias, channels, scratch);
    uint32_t *sums = (void *)((int8_t *)scratch + fw_requantizer_scratch(channels));
    int16_t *weights = (void *)(sums + size.sums), *lines = weights + size.weights;

    fw_repeat(0, size.weights + size.lines, weights);
    fw_widen(layer->weights, layer->quantization.weight_zero_point, size.weights - FW_VECTOR,
             weights);

    for (int32_t y = 0; y < layer->output.height; y++) {
        for (int32_t row = 0; row < window.kernel_h; row++) {
            load_line(layer, input, y * window.stride_h + row * window.dilation_h - window.pad_top,
                      size.line, lines + row * size.line);
        }
        for (int32_t x = 0; x < width; x++) {
            for (int32_t c = 0; c < channels; c += FW_VECTOR) {
                sum_window(layer, size.line, lines + x * window.stride_w * channels + c,
                           weights + c, sums + x * channels + c);
            }
        }
        fw_requantize_sums(&requantizer, sums, width, output + y * width * channels);
    }
    return FB_OK;
}
