/* Runs of codes. Freestanding C has no <string.h>. */
#ifndef FW_BYTES_H
#define FW_BYTES_H

#include <stdint.h>

static inline void fw_copy(const int8_t *from, int32_t count, int8_t *restrict to)
{
    for (int32_t i = 0; i < count; i++) {
        to[i] = from[i];
    }
}

static inline void fw_fill(int32_t code, int32_t count, int8_t *to)
{
    for (int32_t i = 0; i < count; i++) {
        to[i] = (int8_t)code;
    }
}

#endif
