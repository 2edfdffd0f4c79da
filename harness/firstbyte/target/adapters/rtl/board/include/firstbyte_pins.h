/* For a test bench, in C or C++: the ports of the design, by name.
 *
 * The design has been reset when fb_run is first called. Inputs start at 0 and keep their values.
 */
#ifndef FIRSTBYTE_PINS_H
#define FIRSTBYTE_PINS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Drive an input. Bits beyond its width are dropped. */
void fb_set(const char *port, uint64_t value);

/* What the next rising edge will see on a port, given the inputs as they are now. */
uint64_t fb_get(const char *port);

/* The same for ports of any width. The first byte is the lowest. */
void fb_set_bytes(const char *port, const void *bytes, size_t size);
void fb_get_bytes(const char *port, void *bytes, size_t size);

/* One rising edge of the clock. */
void fb_clock(void);

#ifdef __cplusplus
}
#endif

#endif
