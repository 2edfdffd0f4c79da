/* Add, subtract and multiply, with broadcasting. */
#include "kernels/axes.h"
#include "kernels/ratio.h"

typedef enum { ADD, SUBTRACT, MULTIPLY } operation;

enum {
    HEADROOM = 1 << 20, /* a sum's operands are scaled up by this before they are rounded */
    CHUNK = 64          /* values that pass through each step together */
};

typedef struct {
    const fb_binary_layer *layer;
    operation op;
    fw_rounding rounding;
    fb_ratio a, b;   /* add and subtract: from each operand's scale to one that they share */
    fb_ratio output; /* from that scale, or from the product's */
} plan;

static plan plan_for(const fb_binary_layer *layer, operation op)
{
    const double a = layer->a.scale, b = layer->b.scale, output = layer->output.scale;
    const double shared = 2 * (a > b ? a : b);

    return (plan){
        .layer = layer,
        .op = op,
        .rounding = fw_rounding_of(layer->arithmetic),
        .a = fw_split(a / shared),
        .b = fw_split(b / shared),
        .output = fw_split(op == MULTIPLY ? a * b / output : shared / (HEADROOM * output)),
    };
}

static void load(const int8_t *codes, int32_t step, int32_t zero_point, int32_t count,
                 int32_t *restrict values)
{
    for (int32_t i = 0; i < count; i++) {
        values[i] = codes[i * step] - zero_point;
    }
}

/* A loop for each rounding, as one with a branch inside would not vectorise. */
static void scale(int32_t *values, int32_t count, int32_t factor, fb_ratio ratio,
                  fw_rounding rounding)
{
    if (rounding == FW_DOUBLE) {
        for (int32_t i = 0; i < count; i++) {
            values[i] = fw_scale(values[i] * factor, ratio, FW_DOUBLE);
        }
    } else {
        for (int32_t i = 0; i < count; i++) {
            values[i] = fw_scale(values[i] * factor, ratio, FW_SINGLE);
        }
    }
}

static void combine(const plan *p, int32_t *a, int32_t *b, int32_t count, int8_t *restrict output)
{
    const fb_binary_layer *layer = p->layer;

    if (p->op == MULTIPLY) {
        for (int32_t i = 0; i < count; i++) {
            a[i] *= b[i];
        }
    } else {
        scale(a, count, HEADROOM, p->a, p->rounding);
        scale(b, count, HEADROOM, p->b, p->rounding);
        for (int32_t i = 0; i < count; i++) {
            a[i] += p->op == ADD ? b[i] : -b[i];
        }
    }
    scale(a, count, 1, p->output, p->rounding);
    for (int32_t i = 0; i < count; i++) {
        output[i] = fw_code(a[i], layer->output.zero_point, layer->output_min, layer->output_max);
    }
}

/* An operand's step is 1, or 0 if one code serves the whole row. */
static void run_row(const plan *p, const int8_t *a, int32_t a_step, const int8_t *b, int32_t b_step,
                    int32_t length, int8_t *output)
{
    int32_t a_values[CHUNK], b_values[CHUNK];

    for (int32_t first = 0; first < length; first += CHUNK) {
        const int32_t count = fw_min(CHUNK, length - first);

        load(a + first * a_step, a_step, p->layer->a.zero_point, count, a_values);
        load(b + first * b_step, b_step, p->layer->b.zero_point, count, b_values);
        combine(p, a_values, b_values, count, output + first);
    }
}

static fb_status run(const fb_binary_layer *layer, operation op, const int8_t *a, const int8_t *b,
                     int8_t *output)
{
    const plan p = plan_for(layer, op);
    const int32_t *shape = layer->output_shape;
    const fw_strides a_strides = fw_strides_of(layer->a_shape);
    const fw_strides b_strides = fw_strides_of(layer->b_shape);
    const int32_t rows = fw_rows(shape), length = shape[FW_LAST_AXIS];

    if (!layer->broadcasts) { /* one long row is quicker than many short ones */
        run_row(&p, a, 1, b, 1, layer->size, output);
        return FB_OK;
    }
    for (int32_t row = 0; row < rows; row++) {
        run_row(&p, a + fw_row_start(shape, row, &a_strides), a_strides.along[FW_LAST_AXIS],
                b + fw_row_start(shape, row, &b_strides), b_strides.along[FW_LAST_AXIS], length,
                output + row * length);
    }
    return FB_OK;
}

fb_status fb_add(const fb_binary_layer *layer, const int8_t *a, const int8_t *b, int8_t *output,
                 void *scratch)
{
    (void)scratch;
    return run(layer, ADD, a, b, output);
}

fb_status fb_sub(const fb_binary_layer *layer, const int8_t *a, const int8_t *b, int8_t *output,
                 void *scratch)
{
    (void)scratch;
    return run(layer, SUBTRACT, a, b, output);
}

fb_status fb_mul(const fb_binary_layer *layer, const int8_t *a, const int8_t *b, int8_t *output,
                 void *scratch)
{
    (void)scratch;
    return run(layer, MULTIPLY, a, b, output);
}
