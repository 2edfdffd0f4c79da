#include "accelerator/driver.h"

#include "accelerator/bus.h"

enum {
    SLICE_WORDS = FW_TILE_TAPS / 4, /* a slice is one tile's worth of a patch or filter */
    BURST_WORDS = 128,              /* staged on the stack for one call to the bus */
    /* A job ends within FW_MAX_POSITIONS + 10 cycles of its last weight, and a poll takes at
     * least one, so no CPU is fast enough to give up on working hardware. */
    MAX_POLLS = 8 * FW_MAX_POSITIONS
};

static void write_register(uint32_t address, uint32_t value)
{
    fw_bus_write(address, &value, 1);
}

static uint32_t read_register(uint32_t address)
{
    uint32_t value;
    fw_bus_read(address, &value, 1);
    return value;
}

static int32_t count_tiles(int32_t taps)
{
    return (taps - 1) / FW_TILE_TAPS + 1;
}

/* Byte by byte, so that neither alignment nor the CPU's byte order matters. */
static uint32_t pack_word(const int8_t *codes)
{
    const uint8_t *bytes = (const uint8_t *)codes;
    return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
           (uint32_t)bytes[3] << 24;
}

/* Pack the slice that starts at `codes`, with zeros if fewer than a full slice `remain`. */
static inline void pack_slice(const int8_t *codes, int32_t remain, uint32_t words[SLICE_WORDS])
{
    int8_t padded[FW_TILE_TAPS];

    if (remain < FW_TILE_TAPS) {
        for (int32_t i = 0; i < FW_TILE_TAPS; i++) {
            padded[i] = i < remain ? codes[i] : 0;
        }
        codes = padded;
    }
    words[0] = pack_word(codes);
    words[1] = pack_word(codes + 4);
}

int32_t fw_accelerator_capacity(int32_t taps)
{
    const int32_t patches = FW_INPUT_BYTES / FW_TILE_TAPS / count_tiles(taps);
    return patches < FW_MAX_POSITIONS ? patches : FW_MAX_POSITIONS;
}

fb_status fw_accelerator_open(int32_t input_zero_point)
{
    if (read_register(FW_REG_ID) != FW_ID) {
        return FB_HARDWARE_ERROR;
    }
    /* The CPU may have been reset halfway through a job. */
    write_register(FW_REG_COMMAND, FW_COMMAND_RESET);
    write_register(FW_REG_ZERO_POINT, (uint8_t)input_zero_point);
    return FB_OK;
}

void fw_accelerator_load(int32_t position, const int8_t *patch, int32_t taps)
{
    uint32_t address = FW_REG_INPUTS + (uint32_t)(position * count_tiles(taps) * FW_TILE_TAPS);

    for (int32_t tap = 0; tap < taps;) {
        uint32_t words[BURST_WORDS];
        uint32_t count = 0;

        for (; tap < taps && count < BURST_WORDS; tap += FW_TILE_TAPS, count += SLICE_WORDS) {
            pack_slice(patch + tap, taps - tap, words + count);
        }
        fw_bus_write(address, words, count);
        address += 4 * count;
    }
}

static void write_bias(const fw_job *job)
{
    uint32_t words[FW_LANES];

    for (int32_t lane = 0; lane < FW_LANES; lane++) {
        words[lane] = lane < job->channels ? (uint32_t)job->bias[lane] : 0;
    }
    fw_bus_write(FW_REG_BIAS, words, FW_LANES);
}

/* Weights past the last tap or filter are zeros, which cancel whatever they multiply. */
static void stream_weights(const fw_job *job)
{
    for (int32_t tap = 0; tap < job->taps;) {
        uint32_t words[BURST_WORDS];
        uint32_t count = 0;

        for (; tap < job->taps && count < BURST_WORDS; tap += FW_TILE_TAPS) {
            for (int32_t lane = 0; lane < FW_LANES; lane++, count += SLICE_WORDS) {
                if (lane < job->channels) {
                    const int8_t *filter = job->weights + (size_t)lane * job->weight_stride;
                    pack_slice(filter + tap, job->taps - tap, words + count);
                } else {
                    words[count] = words[count + 1] = 0;
                }
            }
        }
        fw_bus_write(FW_REG_WEIGHTS, words, count);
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
    write_register(FW_REG_POSITIONS, (uint32_t)job->positions);
    write_register(FW_REG_TILES, (uint32_t)count_tiles(job->taps));
    if (job->bias) {
        write_bias(job);
    }
    write_register(FW_REG_COMMAND, job->bias ? FW_COMMAND_START : FW_COMMAND_CONTINUE);
    stream_weights(job);
    return wait_until_done();
}

void fw_accelerator_read(int32_t positions, int32_t *sums)
{
    /* int32_t is two's complement, and may be accessed as its unsigned counterpart. */
    fw_bus_read(FW_REG_RESULTS, (uint32_t *)sums, (size_t)positions * FW_LANES);
}
