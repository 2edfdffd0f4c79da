/* Requests, failures, and the counters of any simulated hardware. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "firstbyte_bench.h"

#pragma weak fb_bench_power_on
#pragma weak fb_bench_transfers
#pragma weak fb_bench_requantized
#pragma weak fb_bench_cycles
#pragma weak fb_bench_fault

static char **blocks;
static size_t block_count;
static jmp_buf stopped;
static uint64_t transfers, requantized, cycles;

static void say(uint32_t kind, const char *format, va_list arguments) {
    char sentence[1024];
    fb_event event = {0, kind, 0, 0, 0};
    vsnprintf(sentence, sizeof sentence, format, arguments);
    event.size = (uint32_t)strlen(sentence);
    fb_emit(&event, sentence);
}

#define SAY(kind, format)             \
    do {                              \
        va_list arguments;            \
        va_start(arguments, format);  \
        say(kind, format, arguments); \
        va_end(arguments);            \
    } while (0)

void fb_stop(uint32_t kind, const char *format, ...) {
    SAY(kind, format);
    longjmp(stopped, 1);
}

void fb_bench_fail(const char *format, ...) {
    SAY(FB_ON_FAILURE, format);
    longjmp(stopped, 1);
}

void fb_bench_refuse(const char *format, ...) {
    SAY(FB_ON_REFUSAL, format);
    longjmp(stopped, 1);
}

void fb_bench_remark(const char *format, ...) { SAY(FB_ON_REMARK, format); }

void fb_bench_pulse(void) { fb_signal(FB_ON_PULSE, 0); }

void fb_signal(uint32_t kind, int32_t stage) {
    const fb_event event = {0, kind, (uint32_t)stage, 0, 0};
    fb_emit(&event, "");
}

void *fb_allocate(void *old, size_t size) {
    void *memory = realloc(old, size ? size : 1);
    if (!memory) fb_bench_refuse("There is no memory for %lu more bytes.", (unsigned long)size);
    return memory;
}

void fb_poll(void) {
    const char *fault = fb_bench_fault ? fb_bench_fault() : NULL;
    if (fault) fb_bench_fail("%s", fault);
}

/* How far a counter has moved since it was last read. */
static uint64_t advance(uint64_t (*counter)(void), uint64_t *last) {
    const uint64_t before = *last;
    if (counter) *last = counter();
    return *last - before;
}

void fb_record(int32_t stage, const void *codes, size_t size) {
    fb_event event = {0, FB_ON_RECORD, (uint32_t)stage, 0, (uint32_t)size};
    event.offloaded = advance(fb_bench_transfers, &transfers) > 0;
    event.cycles = advance(fb_bench_cycles, &cycles);
    if (event.offloaded && fb_bench_requantized)
        fb_signal(advance(fb_bench_requantized, &requantized) ? FB_ON_CODES : FB_ON_SUMS, stage);
    fb_poll();
    fb_emit(&event, codes);
}

void fb_obey(const fb_request *request, const void *data) {
    fb_conditions conditions;
    if (setjmp(stopped)) return;
    switch (request->verb) {
    case FB_POWER_ON:
        if (fb_bench_power_on) fb_bench_power_on(request->a);
        break;
    case FB_KEEP:
        if (block_count % 256 == 0)
            blocks = fb_allocate(blocks, (block_count + 256) * sizeof *blocks);
        blocks[block_count] = fb_allocate(NULL, request->a);
        memcpy(blocks[block_count++], data, request->size);
        break;
    case FB_POINT:
        memcpy(blocks[request->a] + request->b, &blocks[request->c], sizeof *blocks);
        break;
    case FB_WRITE:
        memcpy(blocks[request->a], data, request->size);
        break;
    default:
        advance(fb_bench_transfers, &transfers);
        advance(fb_bench_cycles, &cycles);
        advance(fb_bench_requantized, &requantized);
        memcpy(&conditions, &request->b, sizeof conditions);
        fb_walk((const fb_step *)blocks[request->a], conditions);
    }
}

void fb_forget(void) {
    while (block_count) free(blocks[--block_count]);
    free(blocks);
    blocks = NULL;
    fb_free_slots();
}
