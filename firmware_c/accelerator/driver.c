#include "accelerator/driver.h"

#include "accelerator/bus.h"

enum {
    BURST_WORDS = 128, /* staged on the stack for one call to the bus */
    /* A job ends within FW_MAX_POSITIONS + 14 cycles of its last weight, and a poll takes at
     * least one, so no CPU is fast enough to give up on working hardware. */
    MAX_POLLS = 8 * FW_MAX_POSITIONS
};

static uint32_t read_register(uint32_t address)
{
    uint32_t value;
    fw_bus_read(address, &value, 1);
    return value;
}

/* Byte by byte, so that neither alignment nor the CPU's byte order matters. */
static uint32_t pack_word(const int8_t *codes)
{
    const uint8_t *bytes = (const uint8_t *)codes;
    return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
           (uint32_t)bytes[3] << 24;
}

/* Pack the slice that starts at `codes`, with `padding` if fewer than a full slice `remain`. */
static inline void pack_slice(const int8_t *codes, int32_t remain, int32_t padding,
                              uint32_t words[FW_SLICE_WORDS])
{
    int8_t padded[FW_TILE_TAPS];

    if (remain < FW_TILE_TAPS) {
        for (int32_t i = 0; i < FW_TILE_TAPS; i++) {
            padded[i] = i < remain ? codes[i] : (int8_t)padding;
        }
        codes = padded;
    }
    words[0] = pack_word(codes);
    words[1] = pack_word(codes + 4);
}

fb_status fw_accelerator_open(const fb_quantization *quantization, fw_rounding rounding)
{
    static const uint32_t roundings[] = {
        [FW_FLOOR] = FW_ROUND_NEVER, [FW_SINGLE] = FW_ROUND_ONCE, [FW_DOUBLE] = FW_ROUND_TWICE};
    const uint32_t settings[] = {
        (uint32_t)quantization->input_zero_point,  (uint32_t)quantization->weight_zero_point,
        (uint32_t)quantization->output_zero_point, (uint32_t)quantization->output_min,
        (uint32_t)quantization->output_max,        roundings[rounding]};

    if (read_register(FW_REG_ID) != FW_ID) {
        return FB_HARDWARE_ERROR;
    }
    fw_bus_write(FW_REG_INPUT_ZERO_POINT, settings, sizeof settings / sizeof *settings);
    return FB_OK;
}

void fw_accelerator_load(int32_t slice, const int8_t *codes, int32_t count)
{
    uint32_t address = FW_REG_INPUTS + (uint32_t)slice * FW_TILE_TAPS;

    for (int32_t tap = 0; tap < count;) {
        uint32_t words[BURST_WORDS];
        uint32_t used = 0;

        for (; tap < count && used < BURST_WORDS; tap += FW_TILE_TAPS, used += FW_SLICE_WORDS) {
            pack_slice(codes + tap, count - tap, 0, words + used);
        }
        fw_bus_write(address, words, used);
        address += 4 * used;
    }
}

static void write_lanes(uint32_t address, const int32_t *values, int32_t channels)
{
    uint32_t words[FW_LANES];

    for (int32_t lane = 0; lane < FW_LANES; lane++) {
        words[lane] = values && lane < channels ? (uint32_t)values[lane] : 0;
    }
    fw_bus_write(address, words, FW_LANES);
}

/* Weights past the last tap hold the zero point, which cancels whatever they multiply. Lanes past
 * the last filter repeat it. */
static void stream_weights(const fw_job *job)
{
    for (int32_t tap = 0; tap < job->taps;) {
        uint32_t words[BURST_WORDS];
        uint32_t used = 0;

        for (; tap < job->taps && used < BURST_WORDS; tap += FW_TILE_TAPS) {
            for (int32_t lane = 0; lane < FW_LANES; lane++, used += FW_SLICE_WORDS) {
                const int8_t *filter =
                    job->weights + (size_t)fw_min(lane, job->channels - 1) * job->weight_stride;
                pack_slice(filter + tap, job->taps - tap, job->weight_zero_point, words + used);
            }
        }
        fw_bus_write(FW_REG_WEIGHTS, words, used);
    }
}

static fb_status wait_until_done(void)
{
    for (int32_t poll = 0; poll < MAX_POLLS; poll++) {
        if (read_register(FW_REG_STATUS) & FW_STATUS_DONE) {
            return FB_OK;
        }
    }
    return FB_TIMEOUT;
}

fb_status fw_accelerator_run(const fw_job *job)
{
    const uint32_t start = 1;
    const uint32_t walk[] = {job->walk.positions,
                             job->walk.columns,
                             job->walk.column_step,
                             job->walk.row_step,
                             (uint32_t)fw_count_slices(job->taps),
                             job->walk.run,
                             job->walk.run_step};

    fw_bus_write(FW_REG_POSITIONS, walk, sizeof walk / sizeof *walk);
    write_lanes(FW_REG_BIAS, job->bias, job->channels);
    if (job->multipliers) {
        write_lanes(FW_REG_MULTIPLIER, job->multipliers, job->channels);
        write_lanes(FW_REG_SHIFT, job->shifts, job->channels);
    }
    fw_bus_write(FW_REG_START, &start, 1);
    stream_weights(job);
    return wait_until_done();
}

void fw_accelerator_read_sums(int32_t positions, uint32_t *sums)
{
    fw_bus_read(FW_REG_SUMS, sums, (size_t)positions * FW_LANES);
}

void fw_accelerator_read_codes(int32_t positions, uint32_t *words)
{
    const size_t count = (size_t)positions * FW_LANES / 4;
    uint8_t *bytes = (uint8_t *)words;

    fw_bus_read(FW_REG_CODES, words, count);
    for (size_t i = 0; i < count; i++) { /* changes nothing on a little-endian CPU */
        const uint32_t word = words[i];

        for (size_t byte = 0; byte < 4; byte++) {
            bytes[4 * i + byte] = (uint8_t)(word >> 8 * byte);
        }
    }
}
