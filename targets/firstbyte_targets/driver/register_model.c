/* The accelerator as its driver sees it: registers and their rules, with no clock or pipeline.
 *
 * A driver that is right here must be right on the RTL, or the RTL would take the blame for it.
 * So the model is as unhelpful as docs/accelerator.md allows: it starts full of junk, is as slow
 * to finish as the hardware can be, and reports every access that the contract rules out.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "accelerator/bus.h"
#include "accelerator/registers.h"
#include "firstbyte_bench.h"

enum {
    INPUT_WORDS = FW_INPUT_BYTES / 4,
    SLICE_WORDS = FW_TILE_TAPS / 4,
    MAX_TILES = FW_INPUT_BYTES / FW_TILE_TAPS,
    DRAIN_CYCLES = FW_TILE_TAPS + FW_LANES + 1
};

/* A word that software writes. It holds junk until then. */
typedef struct {
    uint32_t value;
    bool defined;
} cell;

static struct {
    cell positions, tiles, zero_point, bias[FW_LANES], inputs[INPUT_WORDS];
    uint32_t sums[FW_MAX_POSITIONS][FW_LANES]; /* unsigned, so that they wrap */
    uint32_t summed_positions;                 /* how many of them are defined */

    bool busy;                           /* from a command until STATUS has shown DONE */
    uint32_t weights_due, weights_taken; /* in words */
    uint32_t polls_due;                  /* after the last weight */
} device;

static struct {
    uint32_t random, address;
    uint64_t transfers;
    char fault[192];
} bench;

static uint32_t junk(void)
{
    bench.random = bench.random * 1664525u + 1013904223u;
    return bench.random ^ bench.random >> 16;
}

/* Check one rule of the contract, and record the first breach. */
static bool require(bool rule, const char *breach)
{
    if (!rule && !bench.fault[0]) {
        snprintf(bench.fault, sizeof bench.fault,
                 "The driver %s (address 0x%04" PRIX32 ", transfer %" PRIu64 ").", breach,
                 bench.address, bench.transfers);
    }
    return rule;
}

/* Whether the access is to one of `words` words from `base`, and if so which. */
static bool within(uint32_t base, uint32_t words, uint32_t *index)
{
    *index = (bench.address - base) / 4;
    return bench.address % 4 == 0 && *index < words;
}

static void forget(cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cells[i] = (cell){junk(), false};
    }
}

static bool all_defined(const cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!cells[i].defined) {
            return false;
        }
    }
    return true;
}

static void reset(void)
{
    forget(&device.positions, 1);
    forget(&device.tiles, 1);
    forget(&device.zero_point, 1);
    forget(device.bias, FW_LANES);
    forget(device.inputs, INPUT_WORDS);
    device.summed_positions = 0;
    device.busy = false;
    device.weights_due = device.weights_taken = 0;
}

static void start(bool from_bias)
{
    const uint32_t positions = device.positions.value, tiles = device.tiles.value;

    if (!require(!device.busy, "started a job before seeing DONE") ||
        !require(device.positions.defined && device.tiles.defined && device.zero_point.defined,
                 "started a job without setting POSITIONS, TILES and ZERO_POINT") ||
        !require(positions * tiles <= MAX_TILES, "started a job that overflows INPUTS")) {
        return;
    }
    require(all_defined(device.inputs, positions * tiles * SLICE_WORDS),
            "started a job on INPUTS that it had not written");
    if (from_bias) {
        require(all_defined(device.bias, FW_LANES), "started a job without setting every BIAS");
        for (uint32_t p = 0; p < positions; p++) {
            for (uint32_t lane = 0; lane < FW_LANES; lane++) {
                device.sums[p][lane] = device.bias[lane].value;
            }
        }
    } else {
        require(positions <= device.summed_positions, "continued sums that no job had started");
    }
    device.summed_positions = positions;
    device.busy = true;
    device.weights_due = tiles * FW_LANES * SLICE_WORDS;
    device.weights_taken = 0;
    /* The fastest CPU polls on every cycle that the last tile still needs. */
    device.polls_due = (positions > FW_LANES ? positions - FW_LANES : 0) + DRAIN_CYCLES;
}

static void command(uint32_t value)
{
    if (value == FW_COMMAND_RESET) {
        reset();
    } else if (require(value == FW_COMMAND_START || value == FW_COMMAND_CONTINUE,
                       "gave an unknown COMMAND")) {
        start(value == FW_COMMAND_START);
    }
}

static int32_t signed_byte(uint32_t word, uint32_t byte)
{
    return (int32_t)((word >> 8 * byte & 0xFF) ^ 0x80) - 0x80;
}

/* Multiply the stream's next four weights into every position's sum. */
static void take_weights(uint32_t index, uint32_t weights)
{
    const uint32_t half = device.weights_taken % SLICE_WORDS;
    const uint32_t lane = device.weights_taken / SLICE_WORDS % FW_LANES;
    const uint32_t tile = device.weights_taken / SLICE_WORDS / FW_LANES;
    const int32_t zero_point = signed_byte(device.zero_point.value, 0);

    if (!require(device.weights_taken < device.weights_due, "sent WEIGHTS that no job wanted")) {
        return;
    }
    require(index % SLICE_WORDS == half, "did not send WEIGHTS to even and odd words in turn");
    for (uint32_t p = 0; p < device.positions.value; p++) {
        const uint32_t slice = p * device.tiles.value + tile;
        const uint32_t inputs = device.inputs[slice * SLICE_WORDS + half].value;

        for (uint32_t byte = 0; byte < 4; byte++) {
            device.sums[p][lane] +=
                (uint32_t)((signed_byte(inputs, byte) - zero_point) * signed_byte(weights, byte));
        }
    }
    device.weights_taken++;
}

static uint32_t poll_status(void)
{
    if (device.busy && device.weights_taken == device.weights_due && device.polls_due-- == 0) {
        device.busy = false;
    }
    return device.busy ? 0 : FW_STATUS_DONE;
}

static void set(cell *target, uint32_t value, uint32_t low, uint32_t high)
{
    if (require(!device.busy, "changed a job's settings or INPUTS before seeing DONE") &&
        require(low <= value && value <= high, "wrote a value out of its register's range")) {
        *target = (cell){value, true};
    }
}

static void write_word(uint32_t value)
{
    uint32_t index;

    if (within(FW_REG_WEIGHTS, FW_WEIGHT_WORDS, &index)) {
        take_weights(index, value);
    } else if (within(FW_REG_INPUTS, INPUT_WORDS, &index)) {
        set(&device.inputs[index], value, 0, UINT32_MAX);
    } else if (within(FW_REG_BIAS, FW_LANES, &index)) {
        set(&device.bias[index], value, 0, UINT32_MAX);
    } else if (bench.address == FW_REG_POSITIONS) {
        set(&device.positions, value, 1, FW_MAX_POSITIONS);
    } else if (bench.address == FW_REG_TILES) {
        set(&device.tiles, value, 1, MAX_TILES);
    } else if (bench.address == FW_REG_ZERO_POINT) {
        set(&device.zero_point, value, 0, UINT8_MAX);
    } else if (require(bench.address == FW_REG_COMMAND, "wrote to no writable register")) {
        command(value);
    }
}

static uint32_t read_word(void)
{
    uint32_t index;

    if (bench.address == FW_REG_ID) {
        return FW_ID;
    }
    if (bench.address == FW_REG_STATUS) {
        return poll_status();
    }
    if (require(within(FW_REG_RESULTS, FW_MAX_POSITIONS * FW_LANES, &index),
                "read from no readable register") &&
        require(!device.busy, "read RESULTS before seeing DONE") &&
        require(index / FW_LANES < device.summed_positions, "read RESULTS that no job had made")) {
        return device.sums[index / FW_LANES][index % FW_LANES];
    }
    return junk();
}

void fw_bus_write(uint32_t address, const uint32_t *words, size_t count)
{
    bench.address = address;
    for (size_t i = 0; i < count; i++, bench.address += 4, bench.transfers++) {
        write_word(words[i]);
    }
}

void fw_bus_read(uint32_t address, uint32_t *words, size_t count)
{
    bench.address = address;
    for (size_t i = 0; i < count; i++, bench.address += 4, bench.transfers++) {
        words[i] = read_word();
    }
}

void fb_bench_power_on(uint32_t seed)
{
    memset(&bench, 0, sizeof bench);
    bench.random = seed;
    for (size_t p = 0; p < FW_MAX_POSITIONS; p++) {
        for (size_t lane = 0; lane < FW_LANES; lane++) {
            device.sums[p][lane] = junk();
        }
    }
    reset();
}

uint64_t fb_bench_transfers(void)
{
    return bench.transfers;
}

uint64_t fb_bench_cycles(void)
{
    return 0;
}

const char *fb_bench_fault(void)
{
    return bench.fault[0] ? bench.fault : NULL;
}
