/* How a convolution is cut up to fit the accelerator.
 *
 * Output channels go in bundles of whole groups. Groups of few filters share a bundle, and so the
 * lanes, with each filter blind to the other groups' inputs. Output positions go in rectangular
 * blocks, whose inputs cross the bus once for each bundle.
 */
#ifndef FW_TILING_H
#define FW_TILING_H

#include <stdbool.h>

#include "accelerator/driver.h"
#include "kernels/patch.h"

typedef struct {
    int32_t top, left, rows, columns;
} fw_block;

typedef struct {
    int32_t group_inputs, group_outputs; /* channels */
    int32_t groups;                      /* in a bundle */
    int32_t inputs;                      /* channels that a bundle reads */
    int32_t taps;                        /* in a bundle's patches and filters */
    bool deep;                           /* one patch overflows the input buffer */

    /* The input buffer holds an image of `cell` slices a pixel, and the accelerator slides
     * `window` over it. If it `slides`, that is part of the layer's own input, so overlapping
     * patches are sent once. Otherwise each pixel is a whole patch, and the window is 1x1. */
    bool slides;
    fb_window window;
    int32_t cell;

    int32_t rows, columns; /* of a full block */
    int32_t line;          /* bytes that fw_load_block stages at a time */
} fw_tiling;

/* The tiling that takes the fewest cycles. */
fw_tiling fw_plan_tiling(const fb_conv_layer *layer);

/* Send a block's inputs, from channel `first_input` on, and say where its patches now lie.
 * A deep patch is only gathered, and left in `line`. */
fw_walk fw_load_block(const fw_tiling *plan, fw_patches patches, fw_block block,
                      int32_t first_input, int8_t *line);

#endif
