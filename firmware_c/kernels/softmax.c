/* Softmax in fixed point, step for step as TensorFlow Lite's reference kernel has it. */
#include "kernels/bytes.h"
#include "kernels/exponential.h"
#include "kernels/ratio.h"

/* In Q31. A difference too large for Q26 saturates, and then weighs too little to show. */
static int32_t weight(int32_t difference, fb_ratio to_q26)
{
    return fw_exponential(fw_scale(difference, to_q26, FW_DOUBLE), 26);
}

static void softmax_row(const int8_t *input, int32_t size, fb_ratio to_q26, int8_t *output)
{
    const int32_t largest = input[fb_argmax(input, size)];
    int32_t total = 0; /* in Q19 */

    for (int32_t i = 0; i < size; i++) {
        total += fw_shift_ties_away(weight(input[i] - largest, to_q26), 12);
        if (total >= INT32_C(512) << 19) { /* every share is under half of 1/256 */
            fw_fill(INT8_MIN, size, output);
            return;
        }
    }
    /* total = 2^(top_bit - 19) * a number in [1, 2), whose reciprocal this is, in Q31. */
    const int32_t top_bit = fw_top_bit(total);
    const int32_t q30 = fw_reciprocal(total << (30 - top_bit));
    const int32_t reciprocal = q30 > INT32_MAX / 2 ? INT32_MAX : 2 * q30;

    for (int32_t i = 0; i < size; i++) {
        const int32_t share = fw_q31_product(reciprocal, weight(input[i] - largest, to_q26));
        output[i] = (int8_t)fw_min(INT8_MIN + fw_shift_ties_away(share, top_bit + 4), INT8_MAX);
    }
}

fb_status fb_softmax(const fb_softmax_layer *layer, const int8_t *input, int8_t *output,
                     void *scratch)
{
    const double ratio = (double)layer->beta * layer->input_scale * 0x1p26, limit = 0x1p30 - 1;
    const fb_ratio to_q26 = fw_split(ratio < limit ? ratio : limit);
    (void)scratch;

    for (int32_t row = 0; row < layer->rows; row++) {
        softmax_row(input + row * layer->row_size, layer->row_size, to_q26,
                    output + row * layer->row_size);
    }
    return FB_OK;
}
