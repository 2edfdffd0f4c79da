/* The kernel interface: one function an operator, on plain structs.
 *
 * A library defines the functions that it has, and the reference stands in for the rest.
 * Activations are int8 and HWC. A uint8 model arrives as int8, with 128 taken off every code,
 * zero point and clamp. The caller supplies all memory, and buffers never overlap. Scratch is
 * aligned for any type and holds junk; int8 buffers may have any alignment.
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
    FB_TIMEOUT = 1,        /* the hardware never finished */
    FB_HARDWARE_ERROR = 2, /* the hardware is absent, or refused a command */
    FB_DECLINED = 3        /* not this shape: the reference stands in, and it is not compared */
} fb_status;

/* Structs hold enumerations as int32_t, since their size differs between compilers. */
enum { FB_FLOAT32, FB_TFLM, FB_LITERT, FB_SINGLE, FB_ZTAQ, FB_ZTAQ_V0, FB_ZTAQ_V1, FB_OTHER };
enum { FB_RELU, FB_LEAKY_RELU, FB_LOGISTIC, FB_TANH, FB_HARD_SWISH };
enum { FB_FLOOR, FB_TRUNCATE, FB_HALF_UP, FB_HALF_AWAY, FB_HALF_EVEN };
enum { FB_AXES = 6 }; /* a shape of this many has leading axes of length 1 as needed */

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
    float scale;
    int32_t zero_point;
} fb_codes;

/* A ratio as TensorFlow Lite splits it: multiplier * 2^(shift - 31).
 * These are for libraries that take them ready-made. Others derive their own from the scales. */
typedef struct {
    int32_t multiplier, shift;
} fb_ratio;

/* A hand-quantized layer's own rule: (accumulator * multipliers[c]) >> shifts[c]. */
typedef struct {
    const int32_t *multipliers, *shifts; /* one for each output channel; NULL if it has none */
    int32_t rounding;                    /* FB_FLOOR and so on */
    int32_t wraps;                       /* keep the low 8 bits, then clamp */
    int32_t bias_after;                  /* add the bias after the shift */
} fb_integer_scale;

/* ---- Layers with weights. A stack of images or rows arrives one at a time. ---- */

typedef struct {
    int32_t arithmetic;
    float input_scale, output_scale;
    const float *weight_scales;          /* one for each output channel */
    const int32_t *multipliers, *shifts; /* likewise, ready-made as in fb_ratio */
    int32_t per_channel;                 /* 0 if all channels share one scale */
    int32_t input_zero_point, weight_zero_point, output_zero_point;
    int32_t output_min, output_max; /* the clamp, with any ReLU folded in */
    fb_integer_scale integer;
} fb_quantization;

typedef struct {
    fb_shape input, output;
    fb_window window;
    fb_quantization quantization;
    const int8_t *weights; /* [output channel][kernel row][kernel column][input channel / groups] */
    const int32_t *bias;   /* [output channel] */
    int32_t groups;
} fb_conv_layer;

typedef struct {
    fb_shape input, output;
    fb_window window;
    fb_quantization quantization;
    const int8_t *weights; /* [kernel row][kernel column][output channel] */
    const int32_t *bias;   /* [output channel] */
    int32_t multiplier;    /* output channel c reads input channel c / multiplier */
} fb_depthwise_layer;

typedef struct {
    int32_t inputs, outputs;
    fb_quantization quantization;
    const int8_t *weights; /* [output][input] */
    const int32_t *bias;   /* [output] */
} fb_dense_layer;

/* Each neuron is bias + sum of signal * weight, clamped to lowest..127 with no scaling.
 * Signals are numbered with the inputs first, then the neurons, which are the output. */
typedef struct {
    int32_t inputs, neurons;
    const int32_t *starts;  /* neuron k has the edges from starts[k] up to starts[k + 1] */
    const int32_t *sources; /* [edge] */
    const int8_t *weights;  /* [edge] */
    const int8_t *bias, *lowest; /* [neuron] */
} fb_neurons_layer;

/* ---- Pools and reductions ---- */

/* Dilation is 1, and every window holds at least one input. Padding takes no part. */
typedef struct {
    fb_shape input, output;
    fb_window window;
    int32_t output_min, output_max;
    int32_t code_offset; /* 128 in a uint8 model, whose averages round on code + 128; else 0 */
} fb_pool_layer;

/* An axis is reduced where the output's length is 1. */
typedef struct {
    int32_t arithmetic;
    int32_t input_shape[FB_AXES], output_shape[FB_AXES];
    fb_codes input, output;
    fb_ratio ratio; /* input scale / output scale */
} fb_reduce_layer;

/* ---- Value by value ---- */

/* An operand is repeated along each axis on which its length is 1. */
typedef struct {
    int32_t arithmetic;
    int32_t a_shape[FB_AXES], b_shape[FB_AXES], output_shape[FB_AXES];
    int32_t size, broadcasts; /* of the output; and whether the operands' shapes differ */
    fb_codes a, b, output;
    int32_t output_min, output_max;
    int32_t left_shift;        /* add and sub */
    fb_ratio a_ratio, b_ratio; /* add and sub */
    fb_ratio output_ratio;
} fb_binary_layer;

typedef struct {
    int32_t arithmetic;
    int32_t size;
    fb_codes input, output;
    fb_ratio ratio; /* input scale / output scale */
} fb_quantize_layer;

typedef struct {
    int32_t arithmetic;
    int32_t size;
    int32_t function; /* FB_RELU and so on. Every kind of ReLU is FB_RELU, with its own clamp. */
    float alpha;      /* a leaky ReLU's slope */
    fb_codes input, output;
    int32_t output_min, output_max;
    fb_ratio ratio, alpha_ratio; /* input scale / output scale, and alpha times that */
} fb_activation_layer;

/* The output has scale 1/256 and zero point -128. */
typedef struct {
    int32_t rows, row_size;
    float input_scale, beta;
    fb_ratio ratio; /* beta * input scale * 2^26 */
    int32_t diff_min;
} fb_softmax_layer;

/* ---- Moving codes ---- */

typedef struct {
    int32_t size;
} fb_reshape_layer;

typedef struct {
    int32_t input_shape[FB_AXES];
    int32_t order[FB_AXES]; /* output axis i is input axis order[i] */
} fb_transpose_layer;

typedef struct {
    int32_t input_shape[FB_AXES], output_shape[FB_AXES];
    int32_t first[FB_AXES], step[FB_AXES]; /* a step may be negative */
} fb_slice_layer;

typedef struct {
    int32_t input_shape[FB_AXES];
    int32_t before[FB_AXES], after[FB_AXES];
    int32_t fill;
} fb_pad_layer;

/* Pixel (y, x) of image (dy * block_w + dx) * images + n on the batch side is pixel
 * (y * block_h + dy - top, x * block_w + dx - left) of image n on the space side. */
typedef struct {
    int32_t images; /* on the space side */
    fb_shape input, output;
    int32_t block_h, block_w, top, left;
    int32_t fill;
} fb_blocks_layer;

/* Each of the output's rows holds a row of each input in turn. */
typedef struct {
    int32_t count, rows;
    const int32_t *row_sizes, *zero_points; /* one for each input */
    const float *scales;                    /* likewise; they differ only in a uint8 model */
    fb_codes output;
} fb_concat_layer;

/* ---- The kernels ---- */

fb_status fb_conv(const fb_conv_layer *, const int8_t *input, int8_t *output, void *scratch);
fb_status fb_depthwise(const fb_depthwise_layer *, const int8_t *input, int8_t *output,
                       void *scratch);
fb_status fb_dense(const fb_dense_layer *, const int8_t *input, int8_t *output, void *scratch);
fb_status fb_neurons(const fb_neurons_layer *, const int8_t *input, int8_t *output, void *scratch);

fb_status fb_max_pool(const fb_pool_layer *, const int8_t *input, int8_t *output, void *scratch);
fb_status fb_average_pool(const fb_pool_layer *, const int8_t *input, int8_t *output,
                          void *scratch);
fb_status fb_mean(const fb_reduce_layer *, const int8_t *input, int8_t *output, void *scratch);
fb_status fb_reduce_max(const fb_reduce_layer *, const int8_t *input, int8_t *output,
                        void *scratch);

fb_status fb_add(const fb_binary_layer *, const int8_t *a, const int8_t *b, int8_t *output,
                 void *scratch);
fb_status fb_sub(const fb_binary_layer *, const int8_t *a, const int8_t *b, int8_t *output,
                 void *scratch);
fb_status fb_mul(const fb_binary_layer *, const int8_t *a, const int8_t *b, int8_t *output,
                 void *scratch);
fb_status fb_quantize(const fb_quantize_layer *, const int8_t *input, int8_t *output,
                      void *scratch);
fb_status fb_activation(const fb_activation_layer *, const int8_t *input, int8_t *output,
                        void *scratch);
fb_status fb_softmax(const fb_softmax_layer *, const int8_t *input, int8_t *output, void *scratch);

fb_status fb_reshape(const fb_reshape_layer *, const int8_t *input, int8_t *output, void *scratch);
fb_status fb_transpose(const fb_transpose_layer *, const int8_t *input, int8_t *output,
                       void *scratch);
fb_status fb_slice(const fb_slice_layer *, const int8_t *input, int8_t *output, void *scratch);
fb_status fb_pad(const fb_pad_layer *, const int8_t *input, int8_t *output, void *scratch);
fb_status fb_space_to_batch(const fb_blocks_layer *, const int8_t *input, int8_t *output,
                            void *scratch);
fb_status fb_batch_to_space(const fb_blocks_layer *, const int8_t *input, int8_t *output,
                            void *scratch);
fb_status fb_concat(const fb_concat_layer *, const int8_t *const *inputs, int8_t *output,
                    void *scratch);

/* Bytes of scratch that a layer needs. An operator that has no such function gets none. */
size_t fb_conv_scratch(const fb_conv_layer *);
size_t fb_depthwise_scratch(const fb_depthwise_layer *);
size_t fb_dense_scratch(const fb_dense_layer *);
size_t fb_neurons_scratch(const fb_neurons_layer *);
size_t fb_max_pool_scratch(const fb_pool_layer *);
size_t fb_average_pool_scratch(const fb_pool_layer *);
size_t fb_mean_scratch(const fb_reduce_layer *);
size_t fb_reduce_max_scratch(const fb_reduce_layer *);
size_t fb_add_scratch(const fb_binary_layer *);
size_t fb_sub_scratch(const fb_binary_layer *);
size_t fb_mul_scratch(const fb_binary_layer *);
size_t fb_quantize_scratch(const fb_quantize_layer *);
size_t fb_activation_scratch(const fb_activation_layer *);
size_t fb_softmax_scratch(const fb_softmax_layer *);
size_t fb_reshape_scratch(const fb_reshape_layer *);
size_t fb_transpose_scratch(const fb_transpose_layer *);
size_t fb_slice_scratch(const fb_slice_layer *);
size_t fb_pad_scratch(const fb_pad_layer *);
size_t fb_space_to_batch_scratch(const fb_blocks_layer *);
size_t fb_batch_to_space_scratch(const fb_blocks_layer *);
size_t fb_concat_scratch(const fb_concat_layer *);

/* The class: the index of the first maximum of `count` >= 1 values. */
int32_t fb_argmax(const int8_t *values, int32_t count);

#ifdef __cplusplus
}
#endif

#endif
