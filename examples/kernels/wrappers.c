#include "firstbyte_kernels.h"
#include "tinynn.h"

size_t fb_dense_scratch(const fb_dense_layer *layer) { return layer->inputs * sizeof(int16_t); }

fb_status fb_dense(const fb_dense_layer *layer, const int8_t *in, int8_t *out, void *scratch) {
    const fb_quantization *q = &layer->quantization;
    if (q->per_channel || q->weight_zero_point || q->integer.multipliers) return FB_DECLINED;

    const tnn_params params = {-q->input_zero_point, q->output_zero_point, q->multipliers[0],
                               q->shifts[0],         q->output_min,        q->output_max};
    tnn_fully_connected(&params, in, layer->weights, layer->bias, layer->outputs, layer->inputs,
                        scratch, out);
    return FB_OK;
}
