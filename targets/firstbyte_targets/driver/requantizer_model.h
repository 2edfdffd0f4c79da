/* What the accelerator's requantizer computes, as plain divisions. */
#ifndef REQUANTIZER_MODEL_H
#define REQUANTIZER_MODEL_H

#include <stdint.h>

#include "accelerator/registers.h"

static int64_t divide_down(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* value / 2^bits for bits >= 1, with ties up. */
static int64_t divide_ties_up(int64_t value, int64_t bits)
{
    return divide_down(value + (INT64_C(1) << (bits - 1)), INT64_C(1) << bits);
}

/* sum * multiplier * 2^(shift - 31). The product is below 2^62, so nothing overflows. */
static int64_t scale(int64_t sum, int64_t multiplier, int64_t shift, int64_t rounding)
{
    const int64_t product = sum * multiplier, bits = 31 - shift;

    if (rounding == FW_ROUND_NEVER) {
        return divide_down(product, INT64_C(1) << bits);
    }
    if (rounding == FW_ROUND_ONCE || shift >= 0) {
        return divide_ties_up(product, bits);
    }
    const int64_t high = divide_ties_up(product, 31);
    return high < 0 ? -divide_ties_up(-high, -shift) : divide_ties_up(high, -shift);
}

#endif
