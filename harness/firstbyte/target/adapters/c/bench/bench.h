/* The test bench that is linked with the C under test. It obeys requests, and emits events.
 *
 * core.c and buffers.c go with one of kernels.c and model.c, which say what a run is, and one of
 * in_process.c and piped.c, which reach the harness. Python reads the enums and structs too.
 */
#ifndef FB_BENCH_PRIVATE_H
#define FB_BENCH_PRIVATE_H

#include <stddef.h>
#include <stdint.h>

enum {
    FB_POWER_ON, /* with the seed a */
    FB_KEEP,     /* a new block of a bytes, which starts with the data; they are numbered from 0 */
    FB_POINT,    /* set the pointer at byte b of block a to block c */
    FB_WRITE,    /* put the data in block a */
    FB_RUN       /* from the step in block a, under the fb_conditions b */
};

enum {
    FB_ON_DONE,        /* the run is over */
    FB_ON_RECORD,      /* the data is a stage's codes */
    FB_ON_NAME,        /* the data names the next record, which has no stage */
    FB_ON_DECLINE,     /* the run stops at this stage */
    FB_ON_CODES,       /* the hardware requantized this stage */
    FB_ON_SUMS,        /* it left that to the firmware */
    FB_ON_PULSE,
    FB_ON_REMARK, /* this and the rest carry a sentence */
    FB_ON_FAILURE,
    FB_ON_OVERRUN,
    FB_ON_REFUSAL
};

typedef struct {
    uint32_t verb, a, b, c, size;
} fb_request;

typedef struct {
    uint64_t cycles;
    uint32_t kind, stage, offloaded, size;
} fb_event;

/* What buffers hold before they are written, and how far past a multiple of 64 they start. */
typedef struct {
    uint8_t junk, input, other_inputs, output;
} fb_conditions;

/* `flip` is 0x80 for uint8 codes, which kernels see as int8. */
typedef struct {
    const void *next;
    const int8_t *codes;
    int32_t size, flip;
} fb_operand;

/* A layer. Its kernel is called on each of `parts` equal parts of its operands. */
typedef struct {
    const void *next, *layer;
    const char *function;
    const fb_operand *inputs, *output;
    int32_t stage, parts;
} fb_step;

/* Where in_process.c writes records. */
typedef struct {
    int64_t row, stages;
    uint8_t *const *values;
    uint8_t *done, *offloaded;
    int64_t *cycles;
} fb_sink;

/* core.c */
void fb_obey(const fb_request *, const void *data);
void fb_forget(void);
void *fb_allocate(void *old, size_t size);
void fb_signal(uint32_t kind, int32_t stage);
void fb_record(int32_t stage, const void *codes, size_t size);
void fb_poll(void);
void fb_stop(uint32_t kind, const char *format, ...) __attribute__((noreturn));

/* buffers.c. Each slot holds one buffer at a time, which starts as junk between guard bytes. */
void fb_copy(int8_t *to, const int8_t *from, size_t size, int flip);
int8_t *fb_place(size_t slot, size_t size, size_t offset, int junk);
int8_t *fb_place_input(size_t slot, const int8_t *codes, size_t size, int flip, fb_conditions);
void fb_inspect(size_t slot, const char *who, const char *what);
void fb_soil_stack(int junk);
void fb_free_slots(void);

void fb_walk(const fb_step *, fb_conditions); /* kernels.c or model.c */
void fb_emit(const fb_event *, const void *data); /* in_process.c or piped.c */

#endif
