// Sizes and types that the accelerator's modules share. docs/accelerator.md has the dataflow.
package accelerator_pkg;

  localparam int Taps = 8;            // rows of the array
  localparam int Lanes = 8;           // columns of the array: one for each output channel
  localparam int MaxPositions = 128;  // accumulators in each lane
  localparam int InputSlices = 4096;  // the input buffer's depth
  localparam int RequantizerStages = 4;

  typedef logic signed [7:0] code_t;
  typedef logic signed [8:0] operand_t;  // a code less its zero point
  typedef logic signed [19:0] partial_sum_t;  // Taps products, each at most 255 * 255
  typedef logic signed [31:0] accumulator_t;

  // One tile's worth of a patch or filter, with the first tap in the low byte.
  typedef logic [Taps*$bits(code_t)-1:0] slice_t;

  typedef logic [$clog2(MaxPositions)-1:0] position_t;
  typedef logic [$clog2(InputSlices)-1:0] slice_index_t;

  // Where a job finds its slices. Positions lie in rows of columns, and a patch's tiles in runs.
  typedef struct packed {
    position_t    last_position, last_column;
    slice_index_t column_step, row_step;
    slice_index_t last_tile, last_in_run, run_step;
  } walk_t;

  // A lane scales its sums by multiplier * 2^(shift - 31).
  typedef logic [30:0] multiplier_t;
  typedef logic signed [5:0] shift_t;

  typedef enum logic [1:0] {
    RoundNever = 2'd0,
    RoundOnce  = 2'd1,
    RoundTwice = 2'd2
  } rounding_e;

  // Travels beside a slice of inputs, and tells each lane what to do with its partial sum.
  typedef struct packed {
    logic      valid;
    logic      from_bias;  // add it to the bias, not to the accumulator
    position_t position;
  } tag_t;

endpackage
