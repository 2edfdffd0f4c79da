#include "accelerator/tiling.h"

enum { JOB_CYCLES = 60 }; /* roughly, to set a job up and let it drain */

static int32_t divide_up(int32_t count, int32_t size)
{
    return (count - 1) / size + 1;
}

/* The pixels under a line of windows. It stops counting once they overflow the input buffer. */
static int32_t reach(int32_t windows, int32_t stride, int32_t kernel, int32_t dilation)
{
    const int64_t pixels = (int64_t)(windows - 1) * stride + (int64_t)(kernel - 1) * dilation + 1;
    return pixels > FW_INPUT_SLICES ? FW_INPUT_SLICES + 1 : (int32_t)pixels;
}

static int32_t height(const fw_tiling *plan, int32_t rows)
{
    return reach(rows, plan->window.stride_h, plan->window.kernel_h, plan->window.dilation_h);
}

static int32_t width(const fw_tiling *plan, int32_t columns)
{
    return reach(columns, plan->window.stride_w, plan->window.kernel_w, plan->window.dilation_w);
}

/* The cycles that depend on the tiling, for one bundle. INT64_MAX if a block does not fit. */
static int64_t overhead(const fw_tiling *plan, fb_shape output)
{
    const int64_t slices =
        (int64_t)height(plan, plan->rows) * width(plan, plan->columns) * plan->cell;

    if (slices > FW_INPUT_SLICES) {
        return INT64_MAX;
    }
    const int64_t jobs = divide_up(plan->group_outputs, FW_LANES);
    const int64_t job_cycles = JOB_CYCLES + FW_LANES * fw_count_slices(plan->taps);
    return (FW_SLICE_WORDS * slices + jobs * job_cycles) * divide_up(output.height, plan->rows) *
           divide_up(output.width, plan->columns);
}

/* Try `plan` with blocks of every shape. */
static fw_tiling improve(fw_tiling best, fw_tiling plan, fb_shape output)
{
    int64_t least = overhead(&best, output);

    for (plan.rows = 1; plan.rows <= fw_min(output.height, FW_MAX_POSITIONS); plan.rows++) {
        const int32_t widest = fw_min(output.width, FW_MAX_POSITIONS / plan.rows);

        for (plan.columns = 1; plan.columns <= widest; plan.columns++) {
            const int64_t cycles = overhead(&plan, output);
            if (cycles < least) {
                least = cycles;
                best = plan;
            }
        }
    }
    return best;
}

fw_tiling fw_plan_tiling(const fb_conv_layer *layer)
{
    fw_tiling plan = {.group_inputs = layer->input.channels / layer->groups,
                      .group_outputs = layer->output.channels / layer->groups,
                      .window = {1, 1, 1, 1, 1, 1, 0, 0},
                      .rows = 1,
                      .columns = 1};

    plan.groups = fw_clamp(FW_LANES / plan.group_outputs, 1, layer->groups);
    plan.inputs = plan.groups * plan.group_inputs;
    plan.taps = plan.groups * fw_patch_size(layer);
    plan.cell = fw_count_slices(plan.taps);
    plan.deep = plan.cell > FW_INPUT_SLICES;

    fw_tiling best = improve(plan, plan, layer->output);

    /* To slide, each row of the kernel must be a run of whole slices. */
    if (plan.inputs % FW_TILE_TAPS == 0 && layer->window.dilation_w == 1) {
        plan.slides = true;
        plan.window = layer->window;
        plan.cell = plan.inputs / FW_TILE_TAPS;
        best = improve(best, plan, layer->output);
    }
    best.line = best.slides ? width(&best, best.columns) * best.inputs : best.taps;
    return best;
}

fw_walk fw_load_block(const fw_tiling *plan, fw_patches patches, fw_block block,
                      int32_t first_input, int8_t *line)
{
    const int32_t corner = block.top * patches.output_width + block.left;
    const int32_t pixels = width(plan, block.columns), row_slices = pixels * plan->cell;

    if (plan->slides) {
        /* Each row of the image is the patch of a flat kernel, one row lower each time. */
        patches.window.kernel_h = 1;
        patches.window.kernel_w = pixels;
        for (int32_t y = 0; y < height(plan, block.rows); y++, patches.window.pad_top--) {
            fw_copy_patch(&patches, corner, first_input, plan->inputs, line);
            fw_accelerator_load(y * row_slices, line, pixels * plan->inputs);
        }
    } else {
        for (int32_t p = 0; p < block.rows * block.columns; p++) {
            const int32_t offset = p / block.columns * patches.output_width + p % block.columns;

            fw_copy_patch(&patches, corner + offset, first_input, plan->inputs, line);
            if (!plan->deep) {
                fw_accelerator_load(p * plan->cell, line, plan->taps);
            }
        }
    }
    /* Unsigned, since a step that is never taken may be of any size. */
    return (fw_walk){.positions = (uint32_t)(block.rows * block.columns),
                     .columns = (uint32_t)block.columns,
                     .column_step = (uint32_t)plan->window.stride_w * (uint32_t)plan->cell,
                     .row_step = (uint32_t)plan->window.stride_h * (uint32_t)row_slices,
                     .run = (uint32_t)fw_min(plan->window.kernel_w * plan->cell, FW_INPUT_SLICES),
                     .run_step = (uint32_t)plan->window.dilation_h * (uint32_t)row_slices};
}
