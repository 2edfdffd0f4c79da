#include "kernels/axes.h"

int32_t fw_rows(const int32_t shape[FB_AXES])
{
    int32_t rows = 1;

    for (int32_t axis = 0; axis < FW_LAST_AXIS; axis++) {
        rows *= shape[axis];
    }
    return rows;
}

int32_t fw_size(const int32_t shape[FB_AXES])
{
    return fw_rows(shape) * shape[FW_LAST_AXIS];
}

fw_strides fw_strides_of(const int32_t shape[FB_AXES])
{
    fw_strides strides;
    int32_t stride = 1;

    for (int32_t axis = FW_LAST_AXIS; axis >= 0; axis--) {
        strides.along[axis] = shape[axis] == 1 ? 0 : stride;
        stride *= shape[axis];
    }
    return strides;
}

int32_t fw_row_start(const int32_t shape[FB_AXES], int32_t row, const fw_strides *strides)
{
    int32_t start = 0;

    for (int32_t axis = FW_LAST_AXIS - 1; row > 0; axis--) {
        start += row % shape[axis] * strides->along[axis];
        row /= shape[axis];
    }
    return start;
}
