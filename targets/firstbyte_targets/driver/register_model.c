/* A driver that is right here must be right on the RTL, or the RTL would take the blame for it.
 * So the model is as unhelpful as docs/accelerator.md allows: it is as slow to finish as the
 * hardware can be, and reports every access that the contract rules out.
 */
#include "register_model.h"

#include <stdbool.h>
#include <string.h>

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
    uint32_t codes[RESULTS / 4];
    uint32_t sums_made, codes_made;

    bool busy;                           /* from START until STATUS has shown DONE */
    uint32_t weights_due, weights_taken; /* in words */
    uint32_t polls_due;                  /* after the last weight */
} device;

/* Whether `address` is one of `words` words from `base`. */
static bool within(uint32_t address, uint32_t base, uint32_t words)
{
    return address % 4 == 0 && (address - base) / 4 < words;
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

static const char *start(void)
{
    const uint32_t positions = SETTING(POSITIONS), columns = SETTING(COLUMNS);

    if (!has_settings(true)) {
        return "started a job without its zero points, walk and every BIAS";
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
    return NULL;
}

static const char *multiply_tile(uint32_t tile)
{
    const uint32_t offset = tile / SETTING(RUN) * SETTING(RUN_STEP) + tile % SETTING(RUN);
    int32_t weights[FW_TILE_TAPS][FW_LANES];

    for (uint32_t i = 0; i < sizeof device.tile; i++) {
        weights[i % FW_TILE_TAPS][i / FW_TILE_TAPS] = device.tile[i] - SIGNED(WEIGHT_ZERO_POINT, 0);
    }
    for (size_t p = 0; p < SETTING(POSITIONS); p++) {
        const size_t slice = device.origins[p] + offset;

        if (slice >= FW_INPUT_SLICES ||
            memchr(device.has_input + slice * FW_SLICE_WORDS, false, FW_SLICE_WORDS)) {
            return "ran a job on INPUTS that it had not written";
        }
        for (size_t tap = 0; tap < FW_TILE_TAPS; tap++) {
            const int32_t input =
                device.inputs[slice * FW_TILE_TAPS + tap] - SIGNED(INPUT_ZERO_POINT, 0);

            for (size_t lane = 0; lane < FW_LANES; lane++) {
                device.sums[p * FW_LANES + lane] += (uint32_t)(input * weights[tap][lane]);
            }
        }
    }
    return NULL;
}

static const char *take_weights(uint32_t address, uint32_t word)
{
    const uint32_t taken = device.weights_taken;

    if (taken == device.weights_due) {
        return "sent WEIGHTS that no job wanted";
    }
    if (address / 4 % 2 != taken % 2) {
        return "did not send WEIGHTS to even and odd words in turn";
    }
    unpack(word, device.tile + taken % TILE_WORDS * 4);
    return ++device.weights_taken % TILE_WORDS ? NULL : multiply_tile(taken / TILE_WORDS);
}

static void finish(void)
{
    const int32_t low = SIGNED(OUTPUT_MIN, 0), high = SIGNED(OUTPUT_MAX, 0);

    for (uint32_t i = 0; i < device.codes_made; i++) {
        const int64_t code = SIGNED(OUTPUT_ZERO_POINT, 0) +
                             scale(signed_word(device.sums[i]), SIGNED(MULTIPLIER, i % FW_LANES),
                                   SIGNED(SHIFT, i % FW_LANES), SETTING(ROUNDING));
        const uint32_t clamped = (uint32_t)(code < low ? low : code > high ? high : code);

        device.codes[i / 4] = device.codes[i / 4] >> 8 | clamped << 24; /* the first ends lowest */
    }
    device.busy = false;
}

void model_power_on(void)
{
    memset(&device, 0, sizeof device);
}

const char *model_write(uint32_t address, uint32_t word)
{
    if (within(address, FW_REG_WEIGHTS, FW_WEIGHT_WORDS)) {
        return take_weights(address, word);
    }
    if (device.busy) {
        return "wrote to something other than WEIGHTS before seeing DONE";
    }
    if (address == FW_REG_START) {
        return start();
    }
    if (within(address, FW_REG_INPUTS, INPUT_WORDS)) {
        unpack(word, device.inputs + (address - FW_REG_INPUTS));
        device.has_input[(address - FW_REG_INPUTS) / 4] = true;
        return NULL;
    }
    for (size_t run = 0; run < SETTING_RUNS; run++) {
        if (within(address, SETTINGS[run].address, SETTINGS[run].words)) {
            if (signed_word(word) < SETTINGS[run].low || signed_word(word) > SETTINGS[run].high) {
                return "wrote a value out of its register's range";
            }
            device.settings[address / 4] = signed_word(word);
            device.has_setting[address / 4] = true;
            return NULL;
        }
    }
    return "wrote to no writable register";
}

const char *model_read(uint32_t address, uint32_t *word)
{
    if (address == FW_REG_ID) {
        *word = FW_ID;
    } else if (address == FW_REG_STATUS) {
        if (device.busy && device.weights_taken == device.weights_due && device.polls_due-- == 0) {
            finish();
        }
        *word = device.busy ? 0 : FW_STATUS_DONE;
    } else if (device.busy) {
        return "read results before seeing DONE";
    } else if (within(address, FW_REG_SUMS, device.sums_made)) {
        *word = device.sums[(address - FW_REG_SUMS) / 4];
    } else if (within(address, FW_REG_CODES, device.codes_made / 4)) {
        *word = device.codes[(address - FW_REG_CODES) / 4];
    } else {
        return "read from neither a readable register nor the results that its job had made";
    }
    return NULL;
}
