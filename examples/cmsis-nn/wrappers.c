/* CMSIS-NN behind firstbyte's kernel interface.
 * An input's offset is minus its zero point, and an output's is its zero point. */
#include "arm_nnfunctions.h"
#include "firstbyte_kernels.h"

#define DIMS(n, h, w, c) (&(cmsis_nn_dims){n, h, w, c})
#define IMAGE(shape) DIMS(1, (shape).height, (shape).width, (shape).channels)
#define FILTER(l, n, c) DIMS(n, (l)->window.kernel_h, (l)->window.kernel_w, c)
#define CONTEXT(size) (&(cmsis_nn_context){scratch, (int32_t)(size)})
#define SCALES(q) \
    (&(cmsis_nn_per_channel_quant_params){(int32_t *)(q).multipliers, (int32_t *)(q).shifts})
#define WINDOW(l)                                                     \
    .stride = {.w = (l)->window.stride_w, .h = (l)->window.stride_h}, \
    .padding = {.w = (l)->window.pad_left, .h = (l)->window.pad_top}
#define DILATION(l) .dilation = {.w = (l)->window.dilation_w, .h = (l)->window.dilation_h}
#define CODES(q)                                                                   \
    .input_offset = -(q).input_zero_point, .output_offset = (q).output_zero_point, \
    .activation = {(q).output_min, (q).output_max}
#define CONV(l) (&(cmsis_nn_conv_params){CODES((l)->quantization), WINDOW(l), DILATION(l)})
#define DEPTHWISE(l)                                                              \
    (&(cmsis_nn_dw_conv_params){CODES((l)->quantization), WINDOW(l), DILATION(l), \
                                .ch_mult = (l)->multiplier})
#define POOL(l) (&(cmsis_nn_pool_params){WINDOW(l), .activation = {(l)->output_min, (l)->output_max}})

static int lacks(const fb_quantization *q) { return q->weight_zero_point || q->integer.multipliers; }

static fb_status status(arm_cmsis_nn_status s) { return s ? FB_DECLINED : FB_OK; }

size_t fb_conv_scratch(const fb_conv_layer *l) {
    return arm_convolve_wrapper_s8_get_buffer_size(
        CONV(l), IMAGE(l->input), FILTER(l, l->output.channels, l->input.channels), IMAGE(l->output));
}

fb_status fb_conv(const fb_conv_layer *l, const int8_t *in, int8_t *out, void *scratch) {
    if (lacks(&l->quantization) || l->groups > 1) return FB_DECLINED;
    return status(arm_convolve_wrapper_s8(
        CONTEXT(fb_conv_scratch(l)), CONV(l), SCALES(l->quantization), IMAGE(l->input), in,
        FILTER(l, l->output.channels, l->input.channels), l->weights,
        DIMS(1, 1, 1, l->output.channels), l->bias, IMAGE(l->output), out));
}

size_t fb_depthwise_scratch(const fb_depthwise_layer *l) {
    return arm_depthwise_conv_wrapper_s8_get_buffer_size(
        DEPTHWISE(l), IMAGE(l->input), FILTER(l, 1, l->output.channels), IMAGE(l->output));
}

fb_status fb_depthwise(const fb_depthwise_layer *l, const int8_t *in, int8_t *out, void *scratch) {
    if (lacks(&l->quantization)) return FB_DECLINED;
    return status(arm_depthwise_conv_wrapper_s8(
        CONTEXT(fb_depthwise_scratch(l)), DEPTHWISE(l), SCALES(l->quantization), IMAGE(l->input), in,
        FILTER(l, 1, l->output.channels), l->weights, DIMS(1, 1, 1, l->output.channels), l->bias,
        IMAGE(l->output), out));
}

fb_status fb_dense(const fb_dense_layer *l, const int8_t *in, int8_t *out, void *scratch) {
    const fb_quantization *q = &l->quantization;
    const int32_t rows = q->per_channel ? 1 : l->outputs; /* a call has one scale */
    const cmsis_nn_dims *filter = DIMS(l->inputs, 1, 1, rows), *row = DIMS(1, 1, 1, rows);
    /* Helium's buffer must hold arm_vector_sum_s8's sums, and each release changes that call. */
    if (lacks(q) || arm_fully_connected_s8_get_buffer_size(filter)) return FB_DECLINED;
    for (int32_t c = 0; c < l->outputs; c += rows)
        if (arm_fully_connected_s8(CONTEXT(0), &(cmsis_nn_fc_params){CODES(*q)},
                                   &(cmsis_nn_per_tensor_quant_params){q->multipliers[c], q->shifts[c]},
                                   DIMS(1, 1, 1, l->inputs), in, filter, l->weights + c * l->inputs,
                                   row, l->bias + c, row, out + c))
            return FB_DECLINED;
    return FB_OK;
}

fb_status fb_max_pool(const fb_pool_layer *l, const int8_t *in, int8_t *out, void *scratch) {
    return status(arm_max_pool_s8(CONTEXT(0), POOL(l), IMAGE(l->input), in, FILTER(l, 1, 1),
                                  IMAGE(l->output), out));
}

size_t fb_average_pool_scratch(const fb_pool_layer *l) {
    return arm_avgpool_s8_get_buffer_size(l->output.width, l->input.channels);
}

fb_status fb_average_pool(const fb_pool_layer *l, const int8_t *in, int8_t *out, void *scratch) {
    return status(arm_avgpool_s8(CONTEXT(fb_average_pool_scratch(l)), POOL(l), IMAGE(l->input), in,
                                 FILTER(l, 1, 1), IMAGE(l->output), out));
}

fb_status fb_add(const fb_binary_layer *l, const int8_t *a, const int8_t *b, int8_t *out,
                 void *scratch) {
    if (l->broadcasts) return FB_DECLINED;
    return status(arm_elementwise_add_s8(
        a, b, -l->a.zero_point, l->a_ratio.multiplier, l->a_ratio.shift, -l->b.zero_point,
        l->b_ratio.multiplier, l->b_ratio.shift, l->left_shift, out, l->output.zero_point,
        l->output_ratio.multiplier, l->output_ratio.shift, l->output_min, l->output_max, l->size));
}

fb_status fb_mul(const fb_binary_layer *l, const int8_t *a, const int8_t *b, int8_t *out,
                 void *scratch) {
    if (l->broadcasts) return FB_DECLINED;
    return status(arm_elementwise_mul_s8(a, b, -l->a.zero_point, -l->b.zero_point, out,
                                         l->output.zero_point, l->output_ratio.multiplier,
                                         l->output_ratio.shift, l->output_min, l->output_max, l->size));
}

fb_status fb_softmax(const fb_softmax_layer *l, const int8_t *in, int8_t *out, void *scratch) {
    arm_softmax_s8(in, l->rows, l->row_size, l->ratio.multiplier, l->ratio.shift, l->diff_min, out);
    return FB_OK;
}
