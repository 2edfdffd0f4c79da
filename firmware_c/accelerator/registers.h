/* The accelerator's register map. docs/accelerator.md gives the rules for using it.
 *
 * Addresses are in bytes from the accelerator's base, and every access is one 32-bit word.
 * A word holds four int8 values, the first in its low byte.
 */
#ifndef FW_REGISTERS_H
#define FW_REGISTERS_H

/* Sizes. A tile is FW_TILE_TAPS consecutive taps of FW_LANES filters. */
#define FW_LANES 8           /* output channels in a job: the array's columns */
#define FW_TILE_TAPS 8       /* the array's rows */
#define FW_MAX_POSITIONS 128 /* accumulators in each lane */
#define FW_INPUT_BYTES 32768 /* the input buffer */
#define FW_WEIGHT_WORDS 256  /* the window onto the weight stream */

#define FW_REG_ID 0x0000u         /* read: FW_ID */
#define FW_REG_STATUS 0x0004u     /* read: FW_STATUS_DONE or 0 */
#define FW_REG_COMMAND 0x0008u    /* write: an FW_COMMAND */
#define FW_REG_POSITIONS 0x000Cu  /* write: patches in the job, 1 to FW_MAX_POSITIONS */
#define FW_REG_TILES 0x0010u      /* write: tiles in the job, at least 1 */
#define FW_REG_ZERO_POINT 0x0014u /* write: the input zero point, in the low byte */
#define FW_REG_BIAS 0x0020u       /* write: int32 [lane] */
#define FW_REG_WEIGHTS 0x0400u    /* write: a stream of int8 [tile][lane][tap] */
#define FW_REG_RESULTS 0x1000u    /* read: int32 [position][lane] */
#define FW_REG_INPUTS 0x8000u     /* write: int8 [position][tile][tap] */

#define FW_ID 0x46420001u /* "FB", then the version of this map */

#define FW_STATUS_DONE 1u /* no job is running */

#define FW_COMMAND_RESET 0u    /* abandon any job */
#define FW_COMMAND_START 1u    /* run a job whose sums start from the biases */
#define FW_COMMAND_CONTINUE 2u /* run a job that adds to the last job's sums */

#endif
