/* A sparse graph of single neurons. Fewer than 2^16 edges each, so no sum overflows. */
#include "firstbyte_kernels.h"
#include "kernels/fixed_point.h"

fb_status fb_neurons(const fb_neurons_layer *layer, const int8_t *input, int8_t *output,
                     void *scratch)
{
    (void)scratch;

    for (int32_t k = 0; k < layer->neurons; k++) {
        int32_t sum = layer->bias[k];

        for (int32_t edge = layer->starts[k]; edge < layer->starts[k + 1]; edge++) {
            const int32_t source = layer->sources[edge];
            const int32_t signal =
                source < layer->inputs ? input[source] : output[source - layer->inputs];
            sum += signal * layer->weights[edge];
        }
        output[k] = (int8_t)fw_clamp(sum, layer->lowest[k], INT8_MAX);
    }
    return FB_OK;
}
