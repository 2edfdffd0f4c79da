/* The class that a network picks. */
#include "firstbyte_kernels.h"

int32_t fb_argmax(const int8_t *values, int32_t count)
{
    int32_t best = 0;

    for (int32_t i = 1; i < count; i++) {
        if (values[i] > values[best]) { /* strictly, so that the first of equals wins */
            best = i;
        }
    }
    return best;
}
