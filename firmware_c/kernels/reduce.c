/* The mean and the maximum along any axes. Each input is folded into the output that it belongs
 * to, which the output's strides find, since they are 0 along the reduced axes. */
#include "kernels/axes.h"
#include "kernels/bytes.h"
#include "kernels/ratio.h"

/* The division by the count goes into the multiplier, and rounds down there. */
static fb_ratio mean_ratio(const fb_reduce_layer *layer, int32_t count)
{
    const fb_ratio ratio = fw_split((double)layer->input.scale / layer->output.scale);
    const int32_t bits = fw_min(fw_top_bit(count), 31 + ratio.shift);
    return (fb_ratio){(int32_t)(((int64_t)ratio.multiplier << bits) / count), ratio.shift - bits};
}

size_t fb_mean_scratch(const fb_reduce_layer *layer)
{
    return sizeof(int32_t) * (size_t)fw_size(layer->output_shape);
}

fb_status fb_mean(const fb_reduce_layer *layer, const int8_t *input, int8_t *output, void *scratch)
{
    const int32_t *shape = layer->input_shape;
    const fw_strides strides = fw_strides_of(layer->output_shape);
    const int32_t rows = fw_rows(shape), length = shape[FW_LAST_AXIS];
    const int32_t size = fw_size(layer->output_shape), count = fw_size(shape) / size;
    const fb_ratio ratio = mean_ratio(layer, count);
    int32_t *sums = scratch; /* of at most 2^23 values each, so none overflows */

    for (int32_t i = 0; i < size; i++) {
        sums[i] = -count * layer->input.zero_point;
    }
    for (int32_t row = 0; row < rows; row++) {
        int32_t *first = sums + fw_row_start(shape, row, &strides);
        for (int32_t i = 0; i < length; i++) {
            first[i * strides.along[FW_LAST_AXIS]] += *input++;
        }
    }
    for (int32_t i = 0; i < size; i++) {
        const int32_t steps = fw_scale(sums[i], ratio, fw_rounding_of(layer->arithmetic));
        output[i] = fw_code(steps, layer->output.zero_point, INT8_MIN, INT8_MAX);
    }
    return FB_OK;
}

fb_status fb_reduce_max(const fb_reduce_layer *layer, const int8_t *input, int8_t *output,
                        void *scratch)
{
    const int32_t *shape = layer->input_shape;
    const fw_strides strides = fw_strides_of(layer->output_shape);
    const int32_t rows = fw_rows(shape), length = shape[FW_LAST_AXIS];
    (void)scratch;

    fw_fill(INT8_MIN, fw_size(layer->output_shape), output);
    for (int32_t row = 0; row < rows; row++) {
        int8_t *first = output + fw_row_start(shape, row, &strides);
        for (int32_t i = 0; i < length; i++) {
            int8_t *largest = first + i * strides.along[FW_LAST_AXIS];
            *largest = (int8_t)fw_max(*largest, *input++);
        }
    }
    return FB_OK;
}
