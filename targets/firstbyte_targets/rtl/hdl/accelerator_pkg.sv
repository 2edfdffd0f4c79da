// Sizes and types that the accelerator's modules share. docs/accelerator.md has the dataflow.
package accelerator_pkg;

  localparam int Taps = 8;            // rows of the array
  localparam int Lanes = 8;           // columns of the array: one for each output channel
  localparam int MaxPositions = 128;  // accumulators in each lane
  localparam int InputSlices = 4096;  // the input buffer's depth

  typedef logic signed [7:0] code_t;
  typedef logic signed [8:0] operand_t;  // an input code less its zero point
  typedef logic signed [$bits(operand_t)+$bits(code_t)+$clog2(Taps)-1:0] partial_sum_t;
  typedef logic signed [31:0] accumulator_t;

  // One tile's worth of a patch or filter, with the first tap in the low byte.
  typedef logic [Taps*$bits(code_t)-1:0] slice_t;

  typedef logic [$clog2(MaxPositions)-1:0] position_t;
  typedef logic [$clog2(InputSlices)-1:0] slice_index_t;

  typedef enum logic [1:0] {
    CommandReset    = 2'd0,
    CommandStart    = 2'd1,
    CommandContinue = 2'd2
  } command_e;

  // Travels beside a slice of inputs, and tells each lane what to do with its partial sum.
  typedef struct packed {
    logic      valid;
    logic      from_bias;  // add it to the bias, not to the accumulator
    position_t position;
  } tag_t;

endpackage
