/* The accelerator's register map. docs/accelerator.md gives the rules for using it.
 *
 * Addresses are in bytes from the accelerator's base, and every access is one 32-bit word.
 * A word holds four int8 values, the first in its low byte.
 */
#ifndef FW_REGISTERS_H
#define FW_REGISTERS_H

/* Sizes. A tile is FW_TILE_TAPS consecutive taps of FW_LANES filters, and a slice is that many
 * taps of one filter or patch. */
#define FW_LANES 8           /* output channels in a job: the array's columns */
#define FW_TILE_TAPS 8       /* the array's rows */
#define FW_SLICE_WORDS 2     /* on the bus */
#define FW_MAX_POSITIONS 128 /* accumulators in each lane */
#define FW_INPUT_SLICES 4096 /* the input buffer */
#define FW_WEIGHT_WORDS 256  /* the window onto the weight stream */

#define FW_REG_ID 0x0000u     /* read: FW_ID */
#define FW_REG_STATUS 0x0004u /* read: FW_STATUS_DONE or 0 */
#define FW_REG_START 0x0004u  /* write: anything */

/* A layer's settings. All but the last are int32 values that fit in an int8. */
#define FW_REG_INPUT_ZERO_POINT 0x0020u
#define FW_REG_WEIGHT_ZERO_POINT 0x0024u
#define FW_REG_OUTPUT_ZERO_POINT 0x0028u
#define FW_REG_OUTPUT_MIN 0x002Cu
#define FW_REG_OUTPUT_MAX 0x0030u
#define FW_REG_ROUNDING 0x0034u /* an FW_ROUND */

/* A job's walk. Tile t of position p is the input buffer's slice number
 *     p / COLUMNS * ROW_STEP + p % COLUMNS * COLUMN_STEP + t / RUN * RUN_STEP + t % RUN */
#define FW_REG_POSITIONS 0x0040u
#define FW_REG_COLUMNS 0x0044u
#define FW_REG_COLUMN_STEP 0x0048u
#define FW_REG_ROW_STEP 0x004Cu
#define FW_REG_TILES 0x0050u
#define FW_REG_RUN 0x0054u
#define FW_REG_RUN_STEP 0x0058u

/* A job's lanes, each int32 [lane]. A sum is scaled by MULTIPLIER * 2^(SHIFT - 31). */
#define FW_REG_BIAS 0x0080u
#define FW_REG_MULTIPLIER 0x00A0u /* not negative */
#define FW_REG_SHIFT 0x00C0u      /* -31 to 30 */

#define FW_REG_WEIGHTS 0x0400u /* write: a stream of int8 [tile][lane][tap] */
#define FW_REG_CODES 0x0800u   /* read: int8 [position][lane] */
#define FW_REG_SUMS 0x1000u    /* read: int32 [position][lane] */
#define FW_REG_INPUTS 0x8000u  /* write: int8 [slice][tap] */

#define FW_ID 0x46420002u /* "FB", then the version of this map */

#define FW_STATUS_DONE 1u /* no job is running */

#define FW_ROUND_NEVER 0u /* ztaq-v0 and ztaq-v1 */
#define FW_ROUND_ONCE 1u  /* single */
#define FW_ROUND_TWICE 2u /* tflm and ztaq */

#endif
