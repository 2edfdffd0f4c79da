/* Each step rounds as TensorFlow Lite's does, so a more accurate one would be wrong. */
#include "kernels/exponential.h"

#include "kernels/fixed_point.h"

/* e^(t - 1/8), all in Q31, by the series 1 + t + t^2/2 + t^3/6 + t^4/24. */
static int32_t around_minus_eighth(int32_t t)
{
    const int32_t one_third = 715827883, at_centre = 1895147668;
    const int32_t t2 = fw_q31_product(t, t);
    const int32_t t3 = fw_q31_product(t2, t), t4 = fw_q31_product(t2, t2);
    const int32_t thirds = fw_q31_product(fw_shift_ties_away(t4, 2) + t3, one_third);

    return at_centre + fw_q31_product(at_centre, t + fw_shift_ties_away(thirds + t2, 1));
}

int32_t fw_exponential(int32_t a, int32_t fraction_bits)
{
    /* e^(-1/4), e^(-1/2), e^-1 and so on to e^-16 */
    static const int32_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
                                      39332535,   720401,     242};
    if (a == 0) {
        return INT32_MAX;
    }
    /* a is a part in [-1/4, 0), less some whole quarters. */
    const int32_t quarter = INT32_C(1) << (fraction_bits - 2);
    const int32_t part = (a & (quarter - 1)) - quarter;
    int32_t result = around_minus_eighth(fw_shift_left(part + quarter / 2, 31 - fraction_bits));

    for (int32_t quarters = (part - a) / quarter, bit = 0; quarters; quarters >>= 1, bit++) {
        if (quarters & 1) {
            result = fw_q31_product(result, factors[bit]);
        }
    }
    return result;
}

/* Three Newton steps, from 48/17 - 32/17 b. */
int32_t fw_reciprocal(int32_t b)
{
    int32_t v = 1515870810 + fw_q31_product(b, -1010580540);

    for (int32_t step = 0; step < 3; step++) {
        v += 4 * fw_q31_product(v, FW_Q29_ONE - fw_q31_product(b, v));
    }
    return v;
}
