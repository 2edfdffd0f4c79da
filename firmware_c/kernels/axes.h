/* Walking tensors of FB_AXES axes a row at a time. A row runs along the last axis. */
#ifndef FW_AXES_H
#define FW_AXES_H

#include "firstbyte_kernels.h"

enum { FW_LAST_AXIS = FB_AXES - 1 };

/* How far one step along each axis moves in memory. */
typedef struct {
    int32_t along[FB_AXES];
} fw_strides;

int32_t fw_size(const int32_t shape[FB_AXES]);
int32_t fw_rows(const int32_t shape[FB_AXES]);

/* Row-major strides, but 0 along an axis of length 1. Walking a larger shape with them stays
 * in place along that axis, which is how operands broadcast and how reductions collect. */
fw_strides fw_strides_of(const int32_t shape[FB_AXES]);

/* Where row number `row` of `shape` starts, in a tensor that is laid out by `strides`. */
int32_t fw_row_start(const int32_t shape[FB_AXES], int32_t row, const fw_strides *strides);

#endif
