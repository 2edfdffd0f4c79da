/* Convolution on the CPU, as dot products of input patches with filters.
 *
 * Working on a tile of patches and a block of filters at a time spreads the cost of widening
 * them, and keeps the scratch small.
 */
#include "cpu/widen.h"
#include "kernels/patch.h"
#include "kernels/requantize.h"

enum {
    TILE = 32, /* patches that share one widening of the filters */
    BLOCK = 8  /* filters that share one pass over a patch */
};

typedef struct {
    int32_t positions, channels; /* of the output */
    int32_t depth, padded_depth; /* of a patch or filter */
    int32_t tile;                /* positions in a full tile */
} dimensions;

/* The scratch, in order. */
typedef struct {
    int16_t *patches;  /* [tile][padded_depth] */
    int16_t *filters;  /* [BLOCK][padded_depth] */
    uint32_t *sums;    /* [tile][channels] */
    void *requantizer; /* its tables */
    int8_t *raw;       /* [tile][padded_depth]: the patches before they are widened */
} workspace;

static dimensions measure(const fb_conv_layer *layer)
{
    dimensions size;
    size.positions = layer->output.height * layer->output.width;
    size.channels = layer->output.channels;
    size.depth = fw_patch_size(layer);
    size.padded_depth = fw_whole_vectors(size.depth);
    size.tile = fw_min(TILE, size.positions);
    return size;
}

size_t fb_conv_scratch(const fb_conv_layer *layer)
{
    const dimensions size = measure(layer);
    return sizeof(int16_t) * (size_t)((size.tile + BLOCK) * size.padded_depth) +
           sizeof(uint32_t) * (size_t)(size.tile * size.channels) +
           fw_requantizer_scratch(size.channels) + (size_t)(size.tile * size.padded_depth);
}

static workspace divide_scratch(dimensions size, void *scratch)
{
    workspace work;
    work.patches = scratch;
    work.filters = work.patches + size.tile * size.padded_depth;
    work.sums = (void *)(work.filters + BLOCK * size.padded_depth);
    work.requantizer = work.sums + size.tile * size.channels;
    work.raw = (int8_t *)work.requantizer + fw_requantizer_scratch(size.channels);
    return work;
}

/* The dot products of `count` patches with a block of filters, of which `kept` are stored. */
static void dot_block(dimensions size, workspace work, int32_t count, int32_t kept, uint32_t *sums)
{
    const int32_t length = size.padded_depth;

    for (int32_t p = 0; p < count; p++) {
        const int16_t *patch = work.patches + p * length;
        uint32_t dots[BLOCK] = {0};

        for (int32_t i = 0; i < length; i++) {
            for (int32_t f = 0; f < BLOCK; f++) {
                dots[f] += (uint32_t)(patch[i] * work.filters[f * length + i]);
            }
        }
        for (int32_t f = 0; f < BLOCK; f++) {
            if (f < kept) {
                sums[p * size.channels + f] = dots[f];
            }
        }
    }
}

/* Fill in the sums of one group's filters, for the first `count` patches of the tile. */
static void accumulate(const fb_conv_layer *layer, dimensions size, workspace work, int32_t group,
                       int32_t count)
{
    const int32_t filters = size.channels / layer->groups, end = (group + 1) * filters;

    for (int32_t first = group * filters; first < end; first += BLOCK) {
        const int32_t kept = fw_min(BLOCK, end - first);

        for (int32_t f = 0; f < kept; f++) {
            fw_widen(layer->weights + (first + f) * size.depth,
                     layer->quantization.weight_zero_point, size.depth,
                     work.filters + f * size.padded_depth);
        }
        dot_block(size, work, count, kept, work.sums + first);
    }
}

fb_status fb_conv(const fb_conv_layer *layer, const int8_t *input, int8_t *output, void *scratch)
{
    const dimensions size = measure(layer);
    const workspace work = divide_scratch(size, scratch);
    const fw_patches patches = FW_PATCHES(layer, input);
    const int32_t group_inputs = layer->input.channels / layer->groups;
    const fw_requantizer requantizer =
        fw_prepare_requantizer(&layer->quantization, layer->bias, size.channels, work.requantizer);

    /* The filters' padding stays 0, so whatever pads the patches adds nothing. */
    fw_repeat(0, BLOCK * size.padded_depth, work.filters);

    for (int32_t first = 0; first < size.positions; first += TILE) {
        const int32_t count = fw_min(TILE, size.positions - first);

        for (int32_t group = 0; group < layer->groups; group++) {
            for (int32_t p = 0; p < count; p++) {
                fw_copy_patch(&patches, first + p, group * group_inputs, group_inputs,
                              work.raw + p * size.padded_depth);
            }
            fw_widen(work.raw, patches.zero_point, count * size.padded_depth, work.patches);
            accumulate(layer, size, work, group, count);
        }
        fw_requantize_sums(&requantizer, work.sums, count, output + first * size.channels);
    }
    return FB_OK;
}
