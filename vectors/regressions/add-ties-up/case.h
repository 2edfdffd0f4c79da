/* 1 x 1 x 1 x 1, channels last */
#ifndef HAVE_case_input
#define HAVE_case_input
#include <stdint.h>
static const int8_t case_input[1] = {
    -108,
};
#endif
/* 1 x 1 x 1 x 1, channels last */
#ifndef HAVE_case_input2
#define HAVE_case_input2
#include <stdint.h>
static const int8_t case_input2[1] = {
    1,
};
#endif
/* 1 x 1 x 1, channels last */
#ifndef HAVE_case_expected
#define HAVE_case_expected
#include <stdint.h>
static const int8_t case_expected[1] = {
    -104,
};
#endif
/* 1 x 1 x 1, channels last */
#ifndef HAVE_case_actual
#define HAVE_case_actual
#include <stdint.h>
static const int8_t case_actual[1] = {
    -103,
};
#endif
#define CASE_OP "add"
#define CASE_INPUT_SHAPE {1, 1, 1}
#define CASE_INPUT_DTYPE "int8"
#define CASE_INPUT_SCALE 0.0625000000f
#define CASE_INPUT_ZERO_POINT 0
#define CASE_INPUT2_SHAPE {1, 1, 1}
#define CASE_INPUT2_DTYPE "int8"
#define CASE_INPUT2_SCALE 0.250000000f
#define CASE_INPUT2_ZERO_POINT 0
#define CASE_OUTPUT_SHAPE {1, 1, 1}
#define CASE_OUTPUT_DTYPE "int8"
#define CASE_OUTPUT_SCALE 0.0718232021f
#define CASE_OUTPUT_ZERO_POINT -13
#define CASE_CLAMP {-128, 127}
