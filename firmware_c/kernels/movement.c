/* Operators that only move codes: reshape, transpose, slice, pad, and space to batch and back. */
#include "kernels/axes.h"
#include "kernels/bytes.h"
#include "kernels/fixed_point.h"

/* Fill an output of `shape` by walking the input with `strides`. */
static void gather(const int8_t *input, const fw_strides *strides, const int32_t shape[FB_AXES],
                   int8_t *restrict output)
{
    const int32_t rows = fw_rows(shape), length = shape[FW_LAST_AXIS];
    const int32_t step = strides->along[FW_LAST_AXIS];

    for (int32_t row = 0; row < rows; row++) {
        const int8_t *source = input + fw_row_start(shape, row, strides);
        for (int32_t i = 0; i < length; i++) {
            *output++ = source[i * step];
        }
    }
}

fb_status fb_reshape(const fb_reshape_layer *layer, const int8_t *input, int8_t *output,
                     void *scratch)
{
    (void)scratch;
    fw_copy(input, layer->size, output);
    return FB_OK;
}

fb_status fb_transpose(const fb_transpose_layer *layer, const int8_t *input, int8_t *output,
                       void *scratch)
{
    const fw_strides stored = fw_strides_of(layer->input_shape);
    fw_strides strides;
    int32_t shape[FB_AXES];
    (void)scratch;

    for (int32_t axis = 0; axis < FB_AXES; axis++) {
        shape[axis] = layer->input_shape[layer->order[axis]];
        strides.along[axis] = stored.along[layer->order[axis]];
    }
    gather(input, &strides, shape, output);
    return FB_OK;
}

fb_status fb_slice(const fb_slice_layer *layer, const int8_t *input, int8_t *output, void *scratch)
{
    fw_strides strides = fw_strides_of(layer->input_shape);
    (void)scratch;

    for (int32_t axis = 0; axis < FB_AXES; axis++) {
        input += layer->first[axis] * strides.along[axis];
        strides.along[axis] *= layer->step[axis];
    }
    gather(input, &strides, layer->output_shape, output);
    return FB_OK;
}

fb_status fb_pad(const fb_pad_layer *layer, const int8_t *input, int8_t *output, void *scratch)
{
    const int32_t rows = fw_rows(layer->input_shape), length = layer->input_shape[FW_LAST_AXIS];
    int32_t shape[FB_AXES];
    (void)scratch;

    for (int32_t axis = 0; axis < FB_AXES; axis++) {
        shape[axis] = layer->before[axis] + layer->input_shape[axis] + layer->after[axis];
    }
    fw_fill(layer->fill, fw_size(shape), output);

    const fw_strides strides = fw_strides_of(shape);
    for (int32_t axis = 0; axis < FB_AXES; axis++) {
        output += layer->before[axis] * strides.along[axis];
    }
    for (int32_t row = 0; row < rows; row++) {
        fw_copy(input + row * length, length,
                output + fw_row_start(layer->input_shape, row, &strides));
    }
    return FB_OK;
}

enum { OUTSIDE = -1 };

static int32_t batch_pixels(const fb_blocks_layer *layer, fb_shape batch)
{
    return layer->block_h * layer->block_w * layer->images * batch.height * batch.width;
}

/* The pixel on the space side that corresponds to `pixel` on the batch side. */
static int32_t space_pixel(const fb_blocks_layer *layer, fb_shape space, fb_shape batch,
                           int32_t pixel)
{
    const int32_t row = pixel / batch.width, image = row / batch.height;
    const int32_t phase = image / layer->images;
    const int32_t y = row % batch.height * layer->block_h + phase / layer->block_w - layer->top;
    const int32_t x = pixel % batch.width * layer->block_w + phase % layer->block_w - layer->left;

    if (!fw_within(y, space.height) || !fw_within(x, space.width)) {
        return OUTSIDE;
    }
    return (image % layer->images * space.height + y) * space.width + x;
}

fb_status fb_space_to_batch(const fb_blocks_layer *layer, const int8_t *input, int8_t *output,
                            void *scratch)
{
    const int32_t channels = layer->input.channels;
    (void)scratch;

    for (int32_t pixel = 0; pixel < batch_pixels(layer, layer->output); pixel++) {
        const int32_t source = space_pixel(layer, layer->input, layer->output, pixel);
        if (source == OUTSIDE) {
            fw_fill(layer->fill, channels, output + pixel * channels);
        } else {
            fw_copy(input + source * channels, channels, output + pixel * channels);
        }
    }
    return FB_OK;
}

fb_status fb_batch_to_space(const fb_blocks_layer *layer, const int8_t *input, int8_t *output,
                            void *scratch)
{
    const int32_t channels = layer->input.channels;
    (void)scratch;

    for (int32_t pixel = 0; pixel < batch_pixels(layer, layer->input); pixel++) {
        const int32_t place = space_pixel(layer, layer->output, layer->input, pixel);
        if (place != OUTSIDE) {
            fw_copy(input + pixel * channels, channels, output + place * channels);
        }
    }
    return FB_OK;
}
