/* The bench as a program, on the host or in an emulator. It reads requests from descriptor 3 and
 * writes events to 4. It opens them by path, as that is what semihosting passes on to the host. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

static int requests, events;

static void receive(void *data, size_t size) {
    for (long got; size; data = (char *)data + got, size -= (size_t)got)
        if ((got = read(requests, data, size)) <= 0) exit(0);
}

/* Through a copy, so that a bad pointer crashes here as it would anywhere else. */
static void transmit(const char *data, size_t size) {
    static char copy[16384];
    for (long sent; size; data += sent, size -= (size_t)sent) {
        const size_t part = size < sizeof copy ? size : sizeof copy;
        if ((sent = write(events, memcpy(copy, data, part), part)) <= 0) exit(1);
    }
}

void fb_emit(const fb_event *event, const void *data) {
    transmit((const char *)event, sizeof *event);
    transmit(data, event->size);
}

/* The linker's --wrap=main starts here, so the C under test may have a main of its own. */
int __wrap_main(void) {
    void *data = NULL;
    requests = open("/dev/fd/3", O_RDONLY);
    events = open("/dev/fd/4", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (requests < 0 || events < 0) {
        fputs("The test bench cannot open the host's /dev/fd/3 and /dev/fd/4.\n", stderr);
        exit(1);
    }
#ifdef __unix__
    setvbuf(stdout, NULL, _IOLBF, 0); /* or a crash would lose what it printed */
#endif
    for (fb_request request;;) {
        receive(&request, sizeof request);
        data = fb_allocate(data, request.size);
        receive(data, request.size);
        fb_obey(&request, data);
        if (request.verb == FB_RUN) fb_signal(FB_ON_DONE, 0);
    }
}
