/* A run of a kernel library: each step in turn, through firstbyte_kernels.h. */
#include <string.h>

#include "bench.h"
#include "firstbyte_bench.h"
#include "firstbyte_kernels.h"

#define OPERATORS(X)                                                                              \
    X(conv, in[0]) X(depthwise, in[0]) X(dense, in[0]) X(neurons, in[0]) X(max_pool, in[0])       \
    X(average_pool, in[0]) X(mean, in[0]) X(reduce_max, in[0]) X(add, in[0], in[1])               \
    X(sub, in[0], in[1]) X(mul, in[0], in[1]) X(quantize, in[0]) X(activation, in[0])             \
    X(softmax, in[0]) X(reshape, in[0]) X(transpose, in[0]) X(slice, in[0]) X(pad, in[0])         \
    X(space_to_batch, in[0]) X(batch_to_space, in[0]) X(concat, in)

#define WEAK(function) extern __typeof__(function) function __attribute__((weak));
#define CALLERS(op, ...)                                                                          \
    WEAK(fb_##op) WEAK(fb_##op##_scratch)                                                         \
    static fb_status op(const void *layer, const int8_t *const *in, int8_t *out, void *scratch) { \
        return fb_##op ? fb_##op(layer, __VA_ARGS__, out, scratch) : FB_DECLINED;                 \
    }                                                                                             \
    static size_t op##_scratch(const void *layer) {                                               \
        return fb_##op##_scratch ? fb_##op##_scratch(layer) : 0;                                  \
    }
OPERATORS(CALLERS)
WEAK(fb_argmax)

static fb_status argmax(const void *count, const int8_t *const *in, int8_t *out, void *scratch) {
    (void)scratch;
    if (!fb_argmax) return FB_DECLINED;
    const int32_t picked = fb_argmax(in[0], *(const int32_t *)count);
    memcpy(out, &picked, sizeof picked);
    return FB_OK;
}

typedef struct {
    const char *name;
    fb_status (*call)(const void *, const int8_t *const *, int8_t *, void *);
    size_t (*scratch)(const void *);
} kernel;

#define ENTRY(op, ...) {"fb_" #op, op, op##_scratch},
static const kernel kernels[] = {OPERATORS(ENTRY) {"fb_argmax", argmax, NULL}};

/* Returns 0 if the kernel declines. */
static int run_part(const fb_step *step, const kernel *k, size_t part, fb_conditions conditions) {
    static const char *const errors[] = {"", "FB_TIMEOUT", "FB_HARDWARE_ERROR"};
    const size_t parts = (size_t)step->parts, size = (size_t)step->output->size / parts;
    size_t count = 0, slot = 0;
    for (const fb_operand *o = step->inputs; o; o = o->next) count++;

    const int8_t *inputs[count];
    for (const fb_operand *o = step->inputs; o; o = o->next, slot++) {
        const size_t length = (size_t)o->size / parts;
        inputs[slot] = fb_place_input(slot, o->codes + part * length, length, o->flip, conditions);
    }
    int8_t *output = fb_place(count, size, conditions.output, conditions.junk);
    const size_t wanted = k->scratch ? k->scratch(step->layer) : 0;
    void *scratch = fb_place(count + 1, wanted, 0, conditions.junk);
    fb_soil_stack(conditions.junk);

    const fb_status status = k->call(step->layer, inputs, output, scratch);
    fb_poll();
    if (status == FB_DECLINED) return 0;
    if (status == FB_TIMEOUT || status == FB_HARDWARE_ERROR)
        fb_bench_fail("%s returned %s", k->name, errors[status]);
    if (status != FB_OK)
        fb_bench_fail("%s returned %d, which is no fb_status", k->name, (int)status);
    fb_inspect(count, k->name, "output");
    fb_inspect(count + 1, k->name, "scratch memory");
    for (slot = 0; slot < count; slot++) fb_inspect(slot, k->name, "input");
    fb_copy((int8_t *)step->output->codes + part * size, output, size, step->output->flip);
    return 1;
}

void fb_walk(const fb_step *step, fb_conditions conditions) {
    for (; step; step = step->next) {
        const kernel *k = kernels;
        while (strcmp(k->name, step->function)) k++;
        for (int32_t part = 0; part < step->parts; part++) {
            if (!run_part(step, k, (size_t)part, conditions)) {
                fb_signal(FB_ON_DECLINE, step->stage);
                return;
            }
        }
        fb_record(step->stage, step->output->codes, (size_t)step->output->size);
    }
}
