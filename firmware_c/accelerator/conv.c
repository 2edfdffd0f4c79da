/* Convolution on the accelerator, grouped and depthwise too. Link this folder in place of cpu/.
 *
 * A block's inputs cross the bus, and then the filters stream past them, FW_LANES at a time.
 * Under a fixed-point rule finished codes come back; under any other, sums for the CPU to scale.
 */
#include "accelerator/tiling.h"
#include "kernels/requantize.h"

typedef struct {
    const fb_conv_layer *layer;
    bool depthwise; /* its weights have the output channel last */
    bool finishes;  /* the accelerator requantizes */
    fw_tiling plan;
    fw_requantizer requantizer;

    /* Where each array starts in the scratch, after the requantizer's tables, and where all end. */
    size_t results; /* uint32_t [position][lane], of one job */
    size_t sums;    /* uint32_t [position][output channel], of one block, for the CPU */
    size_t filters; /* int8_t [lane][tap], if the layer's own will not do */
    size_t line, end;
    int8_t *scratch;
} convolution;

static bool rearranges_filters(const convolution *conv)
{
    return conv->depthwise || conv->plan.groups > 1;
}

static convolution lay_out(const fb_conv_layer *layer, bool depthwise)
{
    convolution conv = {.layer = layer,
                        .depthwise = depthwise,
                        .finishes = fw_rule_of(&layer->quantization) == FW_FIXED_POINT,
                        .plan = fw_plan_tiling(layer)};
    const size_t channel = sizeof(uint32_t) * (size_t)(conv.plan.rows * conv.plan.columns);

    conv.results = fw_requantizer_scratch(layer->output.channels);
    conv.sums = conv.results + channel * FW_LANES;
    conv.filters = conv.sums + (conv.finishes ? 0 : channel * (size_t)layer->output.channels);
    conv.line = conv.filters + (rearranges_filters(&conv) ? FW_LANES * (size_t)conv.plan.taps : 0);
    conv.end = conv.line + (size_t)conv.plan.line;
    return conv;
}

static uint32_t *words(const convolution *conv, size_t offset)
{
    return (void *)(conv->scratch + offset);
}

/* `count` filters from `first` on, as wide as the bundle that starts at input `first_input`. */
static const int8_t *gather_filters(const convolution *conv, int32_t first, int32_t count,
                                    int32_t first_input)
{
    const fb_conv_layer *layer = conv->layer;
    const fw_tiling plan = conv->plan;
    const int32_t taps = fw_patch_size(layer), channels = layer->output.channels;
    int8_t *filter = conv->scratch + conv->filters;

    if (!rearranges_filters(conv)) {
        return layer->weights + (size_t)first * (size_t)taps;
    }
    for (int32_t c = first; c < first + count; c++, filter += plan.taps) {
        const int32_t own_input = c / plan.group_outputs * plan.group_inputs - first_input;

        for (int32_t i = 0; i < plan.taps; i++) {
            filter[i] = (int8_t)layer->quantization.weight_zero_point;
        }
        for (int32_t i = 0; i < taps; i++) {
            filter[i / plan.group_inputs * plan.inputs + own_input + i % plan.group_inputs] =
                layer->weights[conv->depthwise ? i * channels + c : c * taps + i];
        }
    }
    return conv->scratch + conv->filters;
}

/* Run a job on one deep patch, as a chain of jobs in which each one's sums are the next's bias. */
static fb_status run_in_pieces(fw_job job, const int8_t *patch, uint32_t *sums)
{
    for (int32_t remain = job.taps;;) {
        job.taps = fw_min(remain, FW_INPUT_SLICES * FW_TILE_TAPS);
        remain -= job.taps;
        fw_accelerator_load(0, patch, job.taps);

        const fb_status status = fw_accelerator_run(&job);
        if (status != FB_OK || remain == 0) {
            return status;
        }
        fw_accelerator_read_sums(1, sums);
        job.bias = (const int32_t *)sums;
        job.weights += job.taps;
        patch += job.taps;
    }
}

/* Move the results of `count` channels from `first` on to the block's `output`, or to its sums. */
static void collect(const convolution *conv, fw_block block, int32_t first, int32_t count,
                    int8_t *output)
{
    const fb_shape shape = conv->layer->output;
    const int32_t positions = block.rows * block.columns;
    uint32_t *results = words(conv, conv->results), *sums = words(conv, conv->sums);

    (conv->finishes ? fw_accelerator_read_codes : fw_accelerator_read_sums)(positions, results);
    for (int32_t p = 0; p < positions; p++) {
        const int32_t pixel = p / block.columns * shape.width + p % block.columns;

        for (int32_t lane = 0; lane < count; lane++) {
            if (conv->finishes) {
                output[pixel * shape.channels + first + lane] =
                    ((const int8_t *)results)[p * FW_LANES + lane];
            } else {
                sums[p * shape.channels + first + lane] = results[p * FW_LANES + lane];
            }
        }
    }
}

static fb_status run_bundle(const convolution *conv, fw_patches patches, fw_block block,
                            int32_t group, int8_t *output)
{
    const fb_conv_layer *layer = conv->layer;
    const fw_tiling *plan = &conv->plan;
    /* A short last bundle starts its inputs early, so that it reads as many as the others. */
    const int32_t first_input = fw_min(group, layer->groups - plan->groups) * plan->group_inputs;
    const int32_t end = fw_min(group + plan->groups, layer->groups) * plan->group_outputs;
    int8_t *line = conv->scratch + conv->line;
    fw_job job = {.walk = fw_load_block(plan, patches, block, first_input, line),
                  .taps = plan->taps,
                  .weight_stride = (size_t)plan->taps,
                  .weight_zero_point = layer->quantization.weight_zero_point};

    for (int32_t first = group * plan->group_outputs; first < end; first += FW_LANES) {
        job.channels = fw_min(FW_LANES, end - first);
        job.weights = gather_filters(conv, first, job.channels, first_input);
        if (conv->finishes) {
            job.bias = layer->bias + first;
            job.multipliers = conv->requantizer.multipliers + first;
            job.shifts = conv->requantizer.shifts + first;
        }
        const fb_status status = plan->deep ? run_in_pieces(job, line, words(conv, conv->results))
                                            : fw_accelerator_run(&job);
        if (status != FB_OK) {
            return status;
        }
        collect(conv, block, first, job.channels, output);
    }
    return FB_OK;
}

static fb_status run_block(const convolution *conv, fw_patches patches, fw_block block,
                           int8_t *output)
{
    const fb_shape shape = conv->layer->output;

    output += (block.top * shape.width + block.left) * shape.channels;
    for (int32_t group = 0; group < conv->layer->groups; group += conv->plan.groups) {
        const fb_status status = run_bundle(conv, patches, block, group, output);
        if (status != FB_OK) {
            return status;
        }
    }
    for (int32_t y = 0; y < block.rows && !conv->finishes; y++) {
        fw_requantize_sums(&conv->requantizer,
                           words(conv, conv->sums) + y * block.columns * shape.channels,
                           block.columns, output + y * shape.width * shape.channels);
    }
    return FB_OK;
}

static fb_status run(convolution conv, const int8_t *input, int8_t *output, void *scratch)
{
    const fb_conv_layer *layer = conv.layer;
    const fb_shape shape = layer->output;

    conv.scratch = scratch;
    conv.requantizer =
        fw_prepare_requantizer(&layer->quantization, layer->bias, shape.channels, scratch);

    fb_status status = fw_accelerator_open(&layer->quantization, conv.requantizer.rounding);
    for (int32_t top = 0; top < shape.height; top += conv.plan.rows) {
        for (int32_t left = 0; left < shape.width && status == FB_OK; left += conv.plan.columns) {
            const fw_block block = {top, left, fw_min(conv.plan.rows, shape.height - top),
                                    fw_min(conv.plan.columns, shape.width - left)};
            status = run_block(&conv, FW_PATCHES(layer, input), block, output);
        }
    }
    return status;
}

size_t fb_conv_scratch(const fb_conv_layer *layer)
{
    return lay_out(layer, false).end;
}

fb_status fb_conv(const fb_conv_layer *layer, const int8_t *input, int8_t *output, void *scratch)
{
    return run(lay_out(layer, false), input, output, scratch);
}

/* But for the order of its weights, a depthwise layer has a group for each input channel. */
static fb_conv_layer as_grouped(const fb_depthwise_layer *layer)
{
    return (fb_conv_layer){layer->input,   layer->output, layer->window,        layer->quantization,
                           layer->weights, layer->bias,   layer->input.channels};
}

size_t fb_depthwise_scratch(const fb_depthwise_layer *layer)
{
    const fb_conv_layer grouped = as_grouped(layer);
    return lay_out(&grouped, true).end;
}

fb_status fb_depthwise(const fb_depthwise_layer *layer, const int8_t *input, int8_t *output,
                       void *scratch)
{
    const fb_conv_layer grouped = as_grouped(layer);
    return run(lay_out(&grouped, true), input, output, scratch);
}
