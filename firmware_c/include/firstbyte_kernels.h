/* The kernel interface: one function an operator, on plain structs.
 *
 * Activations are HWC. The caller supplies all memory, and buffers never overlap.
 * Scratch is aligned for any type and holds junk; int8 buffers may have any alignment.
 * The harness reads these declarations too, so keep macros out of them.
 */
#ifndef FIRSTBYTE_KERNELS_H
#define FIRSTBYTE_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    FB_OK = 0,
    FB_TIMEOUT = 1,       /* the hardware never finished */
    FB_HARDWARE_ERROR = 2 /* the hardware is absent, or refused a command */
} fb_status;

typedef struct {
    int32_t height, width, channels;
} fb_shape;

/* Output row y, tap k reads input row y * stride_h + k * dilation_h - pad_top. Columns likewise. */
typedef struct {
    int32_t kernel_h, kernel_w;
    int32_t stride_h, stride_w;
    int32_t dilation_h, dilation_w;
    int32_t pad_top, pad_left;
} fb_window;

/* real = scale * (code - zero_point) */
typedef struct {
    float input_scale, output_scale;
    const float *weight_scales; /* one for each output channel */
    int32_t input_zero_point, output_zero_point;
    int32_t output_min, output_max; /* the clamp, with any ReLU folded in */
} fb_quantization;

typedef struct {
    fb_shape input, output;
    fb_window window;
    fb_quantization quantization;
    const int8_t *weights; /* [output channel][kernel row][kernel column][input channel] */
    const int32_t *bias;   /* [output channel] */
} fb_conv_layer;

typedef struct {
    int32_t inputs, outputs;
    fb_quantization quantization;
    const int8_t *weights; /* [output][input] */
    const int32_t *bias;   /* [output] */
} fb_dense_layer;

/* Dilation is 1, and every window holds at least one input. Padding takes no part. */
typedef struct {
    fb_shape input, output;
    fb_window window;
} fb_max_pool_layer;

/* Bytes of scratch that a layer needs. An operator without such a function gets none. */
size_t fb_conv_scratch(const fb_conv_layer *layer);
size_t fb_dense_scratch(const fb_dense_layer *layer);

fb_status fb_conv(const fb_conv_layer *layer, const int8_t *input, int8_t *output, void *scratch);
fb_status fb_dense(const fb_dense_layer *layer, const int8_t *input, int8_t *output, void *scratch);
fb_status fb_max_pool(const fb_max_pool_layer *layer, const int8_t *input, int8_t *output,
                      void *scratch);

/* The class: the index of the first maximum of `count` >= 1 values. */
int32_t fb_argmax(const int8_t *values, int32_t count);

#ifdef __cplusplus
}
#endif

#endif
