/* The accelerator as its driver sees it: registers and their rules, with no clock or pipeline.
 *
 * A driver that is right here must be right on the RTL, or the RTL would take the blame for it.
 * So the model is as unhelpful as docs/accelerator.md allows: it is as slow to finish as the
 * hardware can be, and reports every access that the contract rules out.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "accelerator/bus.h"
#include "firstbyte_bench.h"
#include "requantizer_model.h"

enum {
    SETTING_WORDS = FW_REG_SHIFT / 4 + FW_LANES,
    INPUT_WORDS = FW_INPUT_SLICES * FW_SLICE_WORDS,
    TILE_WORDS = FW_LANES * FW_SLICE_WORDS,
    RESULTS = FW_MAX_POSITIONS * FW_LANES,
    DRAIN_CYCLES = 21
};

/* Runs of settings, with the values that each may take. A job needs those of the sums. */
static const struct {
    uint32_t address, words;
    int32_t low, high;
    bool for_sums;
} SETTINGS[] = {
    {FW_REG_INPUT_ZERO_POINT, 2, INT8_MIN, INT8_MAX, true},
    {FW_REG_OUTPUT_ZERO_POINT, 3, INT8_MIN, INT8_MAX, false},
    {FW_REG_ROUNDING, 1, FW_ROUND_NEVER, FW_ROUND_TWICE, false},
    {FW_REG_POSITIONS, 2, 1, FW_MAX_POSITIONS, true},
    {FW_REG_COLUMN_STEP, 2, INT32_MIN, INT32_MAX, true},
    {FW_REG_TILES, 2, 1, FW_INPUT_SLICES, true},
    {FW_REG_RUN_STEP, 1, INT32_MIN, INT32_MAX, true},
    {FW_REG_BIAS, FW_LANES, INT32_MIN, INT32_MAX, true},
    {FW_REG_MULTIPLIER, FW_LANES, 0, INT32_MAX, false},
    {FW_REG_SHIFT, FW_LANES, -31, 30, false},
};
enum { SETTING_RUNS = sizeof SETTINGS / sizeof *SETTINGS };

static struct {
    int32_t settings[SETTING_WORDS];
    int8_t inputs[FW_INPUT_SLICES * FW_TILE_TAPS], tile[FW_LANES * FW_TILE_TAPS];
    bool has_setting[SETTING_WORDS], has_input[INPUT_WORDS];

    uint32_t origins[FW_MAX_POSITIONS]; /* each position's first slice */
    uint32_t sums[RESULTS];             /* unsigned, so that they wrap */
    uint8_t codes[RESULTS];
    uint32_t sums_made, codes_made;

    bool busy;                           /* from START until STATUS has shown DONE */
    uint32_t weights_due, weights_taken; /* in words */
    uint32_t polls_due;                  /* after the last weight */
} device;

static struct {
    uint32_t address;
    uint64_t transfers, requantized;
    char fault[192];
} bench;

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

static int32_t signed_word(uint32_t word)
{
    return (int32_t)((int64_t)(word ^ 0x80000000u) + INT32_MIN);
}

static void unpack(uint32_t word, int8_t *codes)
{
    for (uint32_t byte = 0; byte < 4; byte++) {
        codes[byte] = (int8_t)((int32_t)((word >> 8 * byte & 0xFF) ^ 0x80) - 0x80);
    }
}

#define SIGNED(name, lane) device.settings[FW_REG_##name / 4 + (lane)]
#define SETTING(name) ((uint32_t)SIGNED(name, 0))

static bool has_settings(bool for_sums)
{
    for (size_t run = 0; run < SETTING_RUNS; run++) {
        const bool *written = device.has_setting + SETTINGS[run].address / 4;
        if (SETTINGS[run].for_sums == for_sums && memchr(written, false, SETTINGS[run].words)) {
            return false;
        }
    }
    return true;
}

static void start(void)
{
    const uint32_t positions = SETTING(POSITIONS), columns = SETTING(COLUMNS);

    if (!require(!device.busy, "started a job before seeing DONE") ||
        !require(has_settings(true), "started a job without its zero points, walk and every BIAS")) {
        return;
    }
    for (uint32_t p = 0; p < positions; p++) {
        device.origins[p] = p / columns * SETTING(ROW_STEP) + p % columns * SETTING(COLUMN_STEP);
        memcpy(device.sums + p * FW_LANES, &SIGNED(BIAS, 0), FW_LANES * sizeof(int32_t));
    }
    device.sums_made = positions * FW_LANES;
    device.codes_made = has_settings(false) ? device.sums_made : 0;
    device.busy = true;
    device.weights_due = SETTING(TILES) * TILE_WORDS;
    device.weights_taken = 0;
    /* The fastest CPU polls on every cycle that the last tile still needs. */
    device.polls_due = (positions > FW_LANES ? positions - FW_LANES : 0) + DRAIN_CYCLES;
}

static void multiply_tile(uint32_t tile)
{
    const uint32_t offset = tile / SETTING(RUN) * SETTING(RUN_STEP) + tile % SETTING(RUN);
    int32_t weights[FW_TILE_TAPS][FW_LANES];

    for (uint32_t i = 0; i < sizeof device.tile; i++) {
        weights[i % FW_TILE_TAPS][i / FW_TILE_TAPS] = device.tile[i] - SIGNED(WEIGHT_ZERO_POINT, 0);
    }
    for (uint32_t p = 0; p < SETTING(POSITIONS); p++) {
        const size_t slice = device.origins[p] + offset;
        uint32_t *sums = device.sums + (size_t)p * FW_LANES;

        if (!require(slice < FW_INPUT_SLICES && device.has_input[slice * FW_SLICE_WORDS] &&
                         device.has_input[slice * FW_SLICE_WORDS + 1],
                     "ran a job on INPUTS that it had not written")) {
            return;
        }
        for (size_t tap = 0; tap < FW_TILE_TAPS; tap++) {
            const int32_t input =
                device.inputs[slice * FW_TILE_TAPS + tap] - SIGNED(INPUT_ZERO_POINT, 0);

            for (size_t lane = 0; lane < FW_LANES; lane++) {
                sums[lane] += (uint32_t)(input * weights[tap][lane]);
            }
        }
    }
}

static void take_weights(uint32_t index, uint32_t word)
{
    if (require(device.weights_taken < device.weights_due, "sent WEIGHTS that no job wanted") &&
        require(index % 2 == device.weights_taken % 2,
                "did not send WEIGHTS to even and odd words in turn")) {
        unpack(word, device.tile + device.weights_taken % TILE_WORDS * 4);
        if (++device.weights_taken % TILE_WORDS == 0) {
            multiply_tile(device.weights_taken / TILE_WORDS - 1);
        }
    }
}

static void finish(void)
{
    const int32_t low = SIGNED(OUTPUT_MIN, 0), high = SIGNED(OUTPUT_MAX, 0);

    for (uint32_t i = 0; i < device.codes_made; i++) {
        const int64_t code = SIGNED(OUTPUT_ZERO_POINT, 0) +
                             scale(signed_word(device.sums[i]), SIGNED(MULTIPLIER, i % FW_LANES),
                                   SIGNED(SHIFT, i % FW_LANES), SETTING(ROUNDING));
        device.codes[i] = (uint8_t)(code < low ? low : code > high ? high : code);
    }
    device.busy = false;
}

static void write_setting(int32_t value)
{
    uint32_t index;

    for (size_t run = 0; run < SETTING_RUNS; run++) {
        if (within(SETTINGS[run].address, SETTINGS[run].words, &index)) {
            if (require(SETTINGS[run].low <= value && value <= SETTINGS[run].high,
                        "wrote a value out of its register's range")) {
                device.settings[bench.address / 4] = value;
                device.has_setting[bench.address / 4] = true;
            }
            return;
        }
    }
    require(false, "wrote to no writable register");
}

static void write_word(uint32_t word)
{
    uint32_t index;

    if (within(FW_REG_WEIGHTS, FW_WEIGHT_WORDS, &index)) {
        take_weights(index, word);
    } else if (bench.address == FW_REG_START) {
        start();
    } else if (!require(!device.busy, "changed a job's settings or INPUTS before seeing DONE")) {
        return;
    } else if (within(FW_REG_INPUTS, INPUT_WORDS, &index)) {
        unpack(word, device.inputs + 4 * index);
        device.has_input[index] = true;
    } else {
        write_setting(signed_word(word));
    }
}

static uint32_t read_word(void)
{
    uint32_t index;

    if (bench.address == FW_REG_ID) {
        return FW_ID;
    }
    if (bench.address == FW_REG_STATUS) {
        if (device.busy && device.weights_taken == device.weights_due && device.polls_due-- == 0) {
            finish();
        }
        return device.busy ? 0 : FW_STATUS_DONE;
    }
    require(!device.busy, "read results before seeing DONE");
    if (within(FW_REG_SUMS, RESULTS, &index)) {
        require(index < device.sums_made, "read SUMS that no job had made");
        return device.sums[index];
    }
    if (require(within(FW_REG_CODES, RESULTS / 4, &index), "read from no readable register")) {
        const uint8_t *codes = device.codes + 4 * index;

        require(4 * index < device.codes_made, "read CODES that no job had made");
        bench.requantized++;
        return codes[0] | (uint32_t)codes[1] << 8 | (uint32_t)codes[2] << 16 |
               (uint32_t)codes[3] << 24;
    }
    return 0;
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

/* It needs no junk, as any use of what was never written is reported. */
void fb_bench_power_on(uint32_t seed)
{
    (void)seed;
    memset(&bench, 0, sizeof bench);
    memset(&device, 0, sizeof device);
}

uint64_t fb_bench_transfers(void)
{
    return bench.transfers;
}

uint64_t fb_bench_requantized(void)
{
    return bench.requantized;
}

uint64_t fb_bench_cycles(void)
{
    return 0;
}

const char *fb_bench_fault(void)
{
    return bench.fault[0] ? bench.fault : NULL;
}
