/* A dense layer is a 1x1 convolution over one pixel, so a back end need only convolve. */
#include "kernels/requantize.h"

static fb_conv_layer as_conv(const fb_dense_layer *layer)
{
    fb_conv_layer conv = {
        .input = {.height = 1, .width = 1, .channels = layer->inputs},
        .output = {.height = 1, .width = 1, .channels = layer->outputs},
        .window = {.kernel_h = 1, .kernel_w = 1,
                   .stride_h = 1, .stride_w = 1,
                   .dilation_h = 1, .dilation_w = 1,
                   .pad_top = 0, .pad_left = 0},
        .quantization = layer->quantization,
        .weights = layer->weights,
        .bias = layer->bias,
        .groups = 1,
    };
    if (layer->quantization.arithmetic == FB_LITERT) {
        conv.quantization.arithmetic = FW_LITERT_DENSE;
    }
    return conv;
}

size_t fb_dense_scratch(const fb_dense_layer *layer)
{
    const fb_conv_layer conv = as_conv(layer);
    return fb_conv_scratch(&conv);
}

fb_status fb_dense(const fb_dense_layer *layer, const int8_t *input, int8_t *output, void *scratch)
{
    const fb_conv_layer conv = as_conv(layer);
    return fb_conv(&conv, input, output, scratch);
}
