/* The accelerator as a matrix multiplier: patches in, a job of up to FW_LANES filters, sums out.
 * The driver pads ragged edges to whole tiles; the caller keeps within registers.h's sizes.
 */
#ifndef FW_DRIVER_H
#define FW_DRIVER_H

#include "accelerator/registers.h"
#include "firstbyte_kernels.h"

typedef struct {
    int32_t positions;     /* patches in the input buffer */
    int32_t taps;          /* in each patch and filter */
    int32_t channels;      /* filters, 1 to FW_LANES */
    const int8_t *weights; /* the first filter */
    size_t weight_stride;  /* bytes from one filter to the next */
    const int32_t *bias;   /* [channels], or NULL to add to the last job's sums */
} fw_job;

/* How many patches of `taps` one job can take. 0 if even one overflows the input buffer. */
int32_t fw_accelerator_capacity(int32_t taps);

/* Check that the accelerator is there, and prepare it for a layer, whatever state it is in. */
fb_status fw_accelerator_open(int32_t input_zero_point);

/* Put the patch of `position` in the input buffer, where it serves any number of jobs. */
void fw_accelerator_load(int32_t position, const int8_t *patch, int32_t taps);

/* Run a job to its end. */
fb_status fw_accelerator_run(const fw_job *job);

/* Fetch the last job's sums, as [positions][FW_LANES]. */
void fw_accelerator_read(int32_t positions, int32_t *sums);

#endif
