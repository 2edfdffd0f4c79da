/* The bench as a shared library, which writes records straight into the harness's trace. */
#include <string.h>

#include "bench.h"

static void (*listener)(const fb_event *, const void *);
static const fb_sink *sink;

/* The listener gets all other events, and the records too while the sink's row is negative. */
void fb_attach(void (*new_listener)(const fb_event *, const void *), const fb_sink *new_sink) {
    listener = new_listener;
    sink = new_sink;
}

void fb_send(uint32_t verb, uint32_t a, uint32_t b, uint32_t c, const void *data, uint32_t size) {
    const fb_request request = {verb, a, b, c, size};
    fb_obey(&request, data);
}

void fb_emit(const fb_event *event, const void *data) {
    if (event->kind != FB_ON_RECORD || sink->row < 0) {
        listener(event, data);
        return;
    }
    const int64_t cell = sink->row * sink->stages + event->stage;
    memcpy(sink->values[event->stage] + sink->row * event->size, data, event->size);
    sink->cycles[cell] = (int64_t)event->cycles;
    sink->offloaded[cell] = (uint8_t)event->offloaded;
    sink->done[cell] = 1;
}
