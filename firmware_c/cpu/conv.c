/* Convolution on the CPU, as dot products of input patches with filters.
 *
 * Both are first widened to int16, where an input less its zero point fits, and where most
 * vector units multiply and add in one instruction. Working on a tile of patches and a group
 * of filters at a time spreads the cost of that, and keeps the scratch small.
 */
#include "kernels/patch.h"
#include "kernels/requantize.h"

enum {
    TILE = 16, /* patches that share one widening of the filters */
    GROUP = 8, /* filters that share one pass over a patch */
    LANES = 16 /* rows are padded with zeros to a multiple of this, to fill whole vectors */
};

typedef struct {
    int32_t positions, channels; /* of the output */
    int32_t depth, padded_depth; /* of a patch or filter */
    int32_t tile;                /* positions in a full tile */
} dimensions;

/* The scratch, in order. Padded rows are a multiple of 4 bytes, so each array is aligned. */
typedef struct {
    int16_t *patches;      /* [tile][padded_depth] */
    int16_t *filters;      /* [GROUP][padded_depth] */
    int32_t *accumulators; /* [tile][channels] */
    float *multipliers;    /* [channels] */
    int8_t *raw_patch;     /* [depth] */
} workspace;

static int32_t min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static dimensions measure(const fb_conv_layer *layer)
{
    dimensions size;
    size.positions = layer->output.height * layer->output.width;
    size.channels = layer->output.channels;
    size.depth = fw_patch_size(layer);
    size.padded_depth = (size.depth + LANES - 1) / LANES * LANES;
    size.tile = min(TILE, size.positions);
    return size;
}

size_t fb_conv_scratch(const fb_conv_layer *layer)
{
    const dimensions size = measure(layer);
    return sizeof(int16_t) * (size_t)((size.tile + GROUP) * size.padded_depth) +
           sizeof(int32_t) * (size_t)(size.tile * size.channels) +
           sizeof(float) * (size_t)size.channels + (size_t)size.depth;
}

static workspace divide_scratch(const dimensions *size, void *scratch)
{
    workspace work;
    work.patches = scratch;
    work.filters = work.patches + size->tile * size->padded_depth;
    work.accumulators = (void *)(work.filters + GROUP * size->padded_depth);
    work.multipliers = (void *)(work.accumulators + size->tile * size->channels);
    work.raw_patch = (void *)(work.multipliers + size->channels);
    return work;
}

static void widen(const int8_t *codes, int32_t zero_point, int32_t count, int16_t *restrict row)
{
    for (int32_t i = 0; i < count; i++) {
        row[i] = (int16_t)(codes[i] - zero_point);
    }
}

/* Add the dot products of one patch with a group of filters to `sums`, which are unsigned
 * because the accumulator wraps, and signed overflow is undefined. */
static void dot_group(const int16_t *patch, const int16_t *filters, int32_t length,
                      uint32_t sums[GROUP])
{
    for (int32_t i = 0; i < length; i++) {
        for (int32_t f = 0; f < GROUP; f++) {
            sums[f] += (uint32_t)((int32_t)patch[i] * filters[f * length + i]);
        }
    }
}

/* A plain cast would be implementation-defined past INT32_MAX. This compiles to nothing. */
static int32_t as_signed(uint32_t bits)
{
    return bits <= INT32_MAX ? (int32_t)bits : -(int32_t)(UINT32_MAX - bits) - 1;
}

/* Fill in every channel's accumulator for the first `count` patches of the tile. */
static void accumulate(const fb_conv_layer *layer, dimensions size, workspace work, int32_t count)
{
    for (int32_t first = 0; first < size.channels; first += GROUP) {
        /* A short last group also multiplies by leftover filters, and drops those sums. */
        const int32_t group = min(GROUP, size.channels - first);

        for (int32_t f = 0; f < group; f++) {
            widen(layer->weights + (first + f) * size.depth, 0, size.depth,
                  work.filters + f * size.padded_depth);
        }
        for (int32_t p = 0; p < count; p++) {
            int32_t *accumulators = work.accumulators + p * size.channels + first;
            uint32_t sums[GROUP] = {0};

            dot_group(work.patches + p * size.padded_depth, work.filters, size.padded_depth, sums);
            for (int32_t f = 0; f < group; f++) {
                accumulators[f] = as_signed(sums[f] + (uint32_t)layer->bias[first + f]);
            }
        }
    }
}

fb_status fb_conv(const fb_conv_layer *layer, const int8_t *input, int8_t *output, void *scratch)
{
    const fb_quantization *quantization = &layer->quantization;
    const dimensions size = measure(layer);
    const workspace work = divide_scratch(&size, scratch);

    /* Zero the patches and filters once. Nothing writes to their padding afterwards. */
    for (int32_t i = 0; i < (size.tile + GROUP) * size.padded_depth; i++) {
        work.patches[i] = 0;
    }
    fw_multipliers(quantization, 0, size.channels, work.multipliers);

    for (int32_t first = 0; first < size.positions; first += TILE) {
        const int32_t count = min(TILE, size.positions - first);

        for (int32_t p = 0; p < count; p++) {
            fw_gather_patch(layer, input, first + p, work.raw_patch);
            widen(work.raw_patch, quantization->input_zero_point, size.depth,
                  work.patches + p * size.padded_depth);
        }
        accumulate(layer, size, work, count);
        for (int32_t p = 0; p < count; p++) {
            fw_requantize(quantization, work.multipliers, work.accumulators + p * size.channels,
                          size.channels, output + (first + p) * size.channels);
        }
    }
    return FB_OK;
}
