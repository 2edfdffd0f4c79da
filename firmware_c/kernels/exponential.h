/* The fixed-point exponential and reciprocal behind softmax, logistic and tanh. */
#ifndef FW_EXPONENTIAL_H
#define FW_EXPONENTIAL_H

#include <stdint.h>

#define FW_Q29_ONE (INT32_C(1) << 29)

/* e^a in Q31, for a <= 0 with 26 or 27 fraction bits. */
int32_t fw_exponential(int32_t a, int32_t fraction_bits);

/* 1 / b in Q29, for b in Q31 from 1/2 up. */
int32_t fw_reciprocal(int32_t b);

#endif
