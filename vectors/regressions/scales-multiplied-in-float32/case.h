/* 1 x 1, channels last */
#ifndef HAVE_case_input
#define HAVE_case_input
#include <stdint.h>
static const int8_t case_input[1] = {
    0,
};
#endif
/* 1, channels last */
#ifndef HAVE_case_expected
#define HAVE_case_expected
#include <stdint.h>
static const int8_t case_expected[1] = {
    -3,
};
#endif
/* 1, channels last */
#ifndef HAVE_case_actual
#define HAVE_case_actual
#include <stdint.h>
static const int8_t case_actual[1] = {
    -2,
};
#endif
#define CASE_OP "dense"
#define CASE_INPUT_SHAPE {1}
#define CASE_INPUT_DTYPE "int8"
#define CASE_INPUT_SCALE 0.145332038f
#define CASE_INPUT_ZERO_POINT 0
#define CASE_OUTPUT_SHAPE {1}
#define CASE_OUTPUT_DTYPE "int8"
#define CASE_OUTPUT_SCALE 0.250000000f
#define CASE_OUTPUT_ZERO_POINT 0
/* 1 x 1, channels last */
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
    -319,
};
#endif
#define CASE_WEIGHT_SCALES {0.0134390537f}
#define CASE_CLAMP {-128, 127}
#define CASE_WEIGHT_ZERO_POINT 0
