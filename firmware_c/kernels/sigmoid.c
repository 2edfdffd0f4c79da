/* tflite-micro computes these in fixed point. LiteRT rounds the real function. */
#include "kernels/sigmoid.h"

#include "kernels/exponential.h"
#include "kernels/float32.h"
#include "kernels/ratio.h"

/* ---- In fixed point ---- */

/* 2 / (1 + e^-a) in Q29. With 27 fraction bits, a is |x| as a real number; with 26, twice that. */
static int32_t twice_logistic(const fb_activation_layer *layer, int32_t x, int32_t fraction_bits)
{
    const fb_ratio to_q27 = fw_split(layer->input.scale * 0x1p27);
    const int32_t radius = INT32_C(15) << 27 >> fw_max(to_q27.shift, 0);

    if (x <= -radius || x >= radius) {
        return 2 * FW_Q29_ONE;
    }
    const int32_t a = fw_scale(x, to_q27, FW_DOUBLE);
    return fw_reciprocal(FW_Q31_HALF + fw_exponential(fw_min(a, -a), fraction_bits) / 2);
}

static int32_t fixed_logistic(const fb_activation_layer *layer, int32_t x)
{
    const int32_t q31 = fw_shift_left(twice_logistic(layer, x, 27), 1);
    return fw_shift_ties_away(x < 0 ? INT32_MAX - q31 : q31, 23);
}

static int32_t fixed_tanh(const fb_activation_layer *layer, int32_t x)
{
    const int32_t q29 = twice_logistic(layer, x, 26) - FW_Q29_ONE;
    return fw_shift_ties_away(x < 0 ? -q29 : q29, 22);
}

/* ---- In floating point ---- */

/* Past 8, both functions are as flat as 8 bits can show. */
static double real_input(const fb_activation_layer *layer, int32_t x)
{
    const fw_float32 real = (float)x * layer->input.scale;
    return real < -8 ? -8 : real > 8 ? 8 : real;
}

/* Far more accurate than float32. The series is summed where no terms cancel. */
static double exponential(double x)
{
    const double magnitude = x < 0 ? -x : x;
    double sum = 0, term = 1;

    for (int32_t n = 1; term > DBL_EPSILON; n++) {
        sum += term;
        term *= magnitude / n;
    }
    return x < 0 ? 1 / sum : sum;
}

static int32_t output_steps(const fb_activation_layer *layer, fw_float32 real)
{
    const fw_float32 inverse = 1.0f / layer->output.scale;
    const fw_float32 steps = real * inverse;
    return fw_round(steps);
}

static int32_t float_logistic(const fb_activation_layer *layer, int32_t x)
{
    const fw_float32 power = (float)exponential(-real_input(layer, x));
    const fw_float32 denominator = 1.0f + power;
    return output_steps(layer, 1.0f / denominator);
}

static int32_t float_tanh(const fb_activation_layer *layer, int32_t x)
{
    const double power = exponential(2 * real_input(layer, x));
    return output_steps(layer, (float)((power - 1) / (power + 1)));
}

int32_t fw_logistic(const fb_activation_layer *layer, int32_t x)
{
    return layer->arithmetic == FB_LITERT ? float_logistic(layer, x) : fixed_logistic(layer, x);
}

int32_t fw_tanh(const fb_activation_layer *layer, int32_t x)
{
    return layer->arithmetic == FB_LITERT ? float_tanh(layer, x) : fixed_tanh(layer, x);
}
