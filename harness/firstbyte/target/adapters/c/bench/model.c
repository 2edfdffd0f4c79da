/* A run of C that has its model compiled in: one call of fb_run, through firstbyte.h. */
#include <string.h>

#include "bench.h"
#include "firstbyte.h"
#include "firstbyte_bench.h"

#pragma weak fb_bench_begin
#pragma weak fb_bench_end
#pragma weak fb_bench_reach

static int junk;

void fb_tap(const char *name, const void *data, size_t size) {
    const fb_event event = {0, FB_ON_NAME, 0, 0, (uint32_t)strlen(name)};
    if (size > 1u << 28) fb_bench_refuse("The tap of %s is too long for any layer.", name);
    if (fb_bench_reach) fb_bench_reach(data, size);
    fb_emit(&event, name);
    fb_record(0, data, size);
}

void fb_fill(void *buffer, size_t size) { memset(buffer, junk, size); }

void fb_walk(const fb_step *step, fb_conditions conditions) {
    const size_t size = (size_t)step->inputs->size;
    const int8_t *input = fb_place_input(0, step->inputs->codes, size, 0, conditions);
    junk = conditions.junk;
    if (fb_bench_begin) fb_bench_begin(input, size);
    fb_soil_stack(junk);
    fb_run(input);
    if (fb_bench_end) fb_bench_end();
    fb_poll();
    fb_inspect(0, "fb_run", "input");
}
