/* Convolution on the accelerator. Link this in place of cpu/conv.c.
 *
 * A block of patches, as many as the accelerator holds, crosses the bus once. Then the filters
 * stream past it, FW_LANES at a time. A patch too deep for the input buffer is a block by itself,
 * and is sent again in pieces for each group of filters.
 */
#include <stdbool.h>

#include "accelerator/driver.h"
#include "kernels/patch.h"
#include "kernels/requantize.h"

typedef struct {
    int32_t positions; /* of the output */
    int32_t depth;     /* taps in a patch or filter */
    bool deep;         /* a patch overflows the input buffer */
    int32_t block;     /* positions in a full block */
} tiling;

static int32_t min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static tiling plan_tiling(const fb_conv_layer *layer)
{
    tiling plan;
    plan.positions = layer->output.height * layer->output.width;
    plan.depth = fw_patch_size(layer);
    plan.deep = plan.depth > FW_INPUT_BYTES;
    plan.block = plan.deep ? 1 : min(plan.positions, fw_accelerator_capacity(plan.depth));
    return plan;
}

/* The sums of one block, then one patch. */
size_t fb_conv_scratch(const fb_conv_layer *layer)
{
    const tiling plan = plan_tiling(layer);
    return sizeof(int32_t) * FW_LANES * (size_t)plan.block + (size_t)plan.depth;
}

/* Run a job on one deep patch, as a chain of jobs that each add to the one before. */
static fb_status run_in_pieces(fw_job job, const int8_t *patch)
{
    for (int32_t remain = job.taps; remain > 0; remain -= job.taps) {
        job.taps = min(remain, FW_INPUT_BYTES);
        fw_accelerator_load(0, patch, job.taps);

        const fb_status status = fw_accelerator_run(&job);
        if (status != FB_OK) {
            return status;
        }
        patch += job.taps;
        job.weights += job.taps;
        job.bias = NULL;
    }
    return FB_OK;
}

/* Requantize the sums of a job whose filters start at `channel`, into the block's `output`. */
static void store(const fb_conv_layer *layer, const fw_job *job, int32_t channel,
                  const int32_t *sums, int8_t *output)
{
    float multipliers[FW_LANES];

    fw_multipliers(&layer->quantization, channel, job->channels, multipliers);
    for (int32_t p = 0; p < job->positions; p++) {
        fw_requantize(&layer->quantization, multipliers, sums + p * FW_LANES, job->channels,
                      output + p * layer->output.channels + channel);
    }
}

fb_status fb_conv(const fb_conv_layer *layer, const int8_t *input, int8_t *output, void *scratch)
{
    const tiling plan = plan_tiling(layer);
    const int32_t channels = layer->output.channels;
    int32_t *sums = scratch;
    int8_t *patch = (int8_t *)(sums + FW_LANES * plan.block);

    fb_status status = fw_accelerator_open(layer->quantization.input_zero_point);
    if (status != FB_OK) {
        return status;
    }
    for (int32_t first = 0; first < plan.positions; first += plan.block) {
        const int32_t positions = min(plan.block, plan.positions - first);

        for (int32_t p = 0; p < positions; p++) {
            fw_gather_patch(layer, input, first + p, patch);
            if (!plan.deep) {
                fw_accelerator_load(p, patch, plan.depth);
            }
        }
        for (int32_t channel = 0; channel < channels; channel += FW_LANES) {
            const fw_job job = {
                .positions = positions,
                .taps = plan.depth,
                .channels = min(FW_LANES, channels - channel),
                .weights = layer->weights + (size_t)channel * (size_t)plan.depth,
                .weight_stride = (size_t)plan.depth,
                .bias = layer->bias + channel,
            };

            status = plan.deep ? run_in_pieces(job, patch) : fw_accelerator_run(&job);
            if (status != FB_OK) {
                return status;
            }
            fw_accelerator_read(positions, sums);
            store(layer, &job, channel, sums, output + first * channels);
        }
    }
    return FB_OK;
}
