/* The CPU multiplies int16 values. A code less its zero point fits in one, and most vector units
 * multiply and add them in one instruction. */
#ifndef FW_WIDEN_H
#define FW_WIDEN_H

#include <stdint.h>

/* Rows are padded to a multiple of this many values, so that loops over them fill whole vectors. */
enum { FW_VECTOR = 16 };

static inline int32_t fw_whole_vectors(int32_t count)
{
    return (count + FW_VECTOR - 1) / FW_VECTOR * FW_VECTOR;
}

static inline void fw_widen(const int8_t *codes, int32_t zero_point, int32_t count,
                            int16_t *restrict values)
{
    for (int32_t i = 0; i < count; i++) {
        values[i] = (int16_t)(codes[i] - zero_point);
    }
}

static inline void fw_repeat(int32_t value, int32_t count, int16_t *values)
{
    for (int32_t i = 0; i < count; i++) {
        values[i] = (int16_t)value;
    }
}

#endif
