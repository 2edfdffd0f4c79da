/* 1 x 1 x 1 x 1, channels last */
#ifndef HAVE_case_input
#define HAVE_case_input
#include <stdint.h>
static const int8_t case_input[1] = {
    0,
};
#endif
/* 1 x 1 x 1, channels last */
#ifndef HAVE_case_expected
#define HAVE_case_expected
#include <stdint.h>
static const int8_t case_expected[1] = {
    89,
};
#endif
/* 1 x 1 x 1, channels last */
#ifndef HAVE_case_actual
#define HAVE_case_actual
#include <stdint.h>
static const int8_t case_actual[1] = {
    88,
};
#endif
#define CASE_OP "conv"
#define CASE_INPUT_SHAPE {1, 1, 1}
#define CASE_INPUT_DTYPE "int8"
#define CASE_INPUT_SCALE 0.00781250000f
#define CASE_INPUT_ZERO_POINT 0
#define CASE_OUTPUT_SHAPE {1, 1, 1}
#define CASE_OUTPUT_DTYPE "int8"
#define CASE_OUTPUT_SCALE 0.00781250000f
#define CASE_OUTPUT_ZERO_POINT -89
/* 1 x 1 x 1 x 1, channels last */
#ifndef HAVE_case_weights
#define HAVE_case_weights
#include <stdint.h>
static const int8_t case_weights[1] = {
    0,
};
#endif
/* 1, channels last */
#ifndef HAVE_case_bias
#define HAVE_case_bias
#include <stdint.h>
static const int32_t case_bias[1] = {
    9868069,
};
#endif
#define CASE_WEIGHT_SCALES {1.79873077e-05f}
#define CASE_WINDOW_KERNEL {1, 1}
#define CASE_WINDOW_STRIDE {1, 1}
#define CASE_WINDOW_DILATION {1, 1}
#define CASE_WINDOW_PADDING {{0, 0}, {0, 0}}
#define CASE_GROUPS 1
#define CASE_CLAMP {-128, 127}
#define CASE_WEIGHT_ZERO_POINT 0
