/* The accelerator as a matrix multiplier: inputs in, a job of up to FW_LANES filters, and codes
 * or sums out. The driver pads ragged edges to whole tiles; the caller keeps within the sizes
 * of registers.h.
 */
#ifndef FW_DRIVER_H
#define FW_DRIVER_H

#include "accelerator/registers.h"
#include "kernels/ratio.h"

/* Where the patches lie in the input buffer, as the registers of the same names say it. */
typedef struct {
    uint32_t positions, columns, column_step, row_step, run, run_step;
} fw_walk;

typedef struct {
    fw_walk walk;
    int32_t taps;              /* in each patch and filter */
    int32_t channels;          /* filters, 1 to FW_LANES */
    const int8_t *weights;     /* the first filter */
    size_t weight_stride;      /* bytes from one filter to the next */
    int32_t weight_zero_point; /* which the padding holds */

    const int32_t *bias;                 /* [channels], or NULL for zeros */
    const int32_t *multipliers, *shifts; /* [channels], or NULL if only the sums are wanted */
} fw_job;

/* The slices that `taps` >= 1 values fill. */
static inline int32_t fw_count_slices(int32_t taps)
{
    return (taps - 1) / FW_TILE_TAPS + 1;
}

/* Check that the accelerator is there, and prepare it for a layer, whatever state it is in. */
fb_status fw_accelerator_open(const fb_quantization *quantization, fw_rounding rounding);

/* Put `count` codes in the input buffer from `slice` on, where they serve any number of jobs. */
void fw_accelerator_load(int32_t slice, const int8_t *codes, int32_t count);

/* Run a job to its end. */
fb_status fw_accelerator_run(const fw_job *job);

/* Fetch the last job's sums, as [positions][FW_LANES]. */
void fw_accelerator_read_sums(int32_t positions, uint32_t *sums);

/* Fetch its codes, as uint8_t [positions][FW_LANES] in the memory of `words`. */
void fw_accelerator_read_codes(int32_t positions, uint32_t *words);

#endif
