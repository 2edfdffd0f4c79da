// The accumulators of one output channel, in a block RAM under one column of the array.
//
// A tag arrives one step before its partial sum, in time to fetch the accumulator. The next lane
// runs one step later, so the same register hands the tag on. No forwarding is needed, as a
// position comes round at most once in Lanes steps.
module accumulator_lane
  import accelerator_pkg::*;
(
  input  logic         clk_i,
  input  logic         step_i,

  input  accumulator_t bias_i,
  input  partial_sum_t sum_i,
  input  tag_t         tag_i,
  output tag_t         tag_o,
  output accumulator_t total_o,  // the new value of tag_o's accumulator

  // Between jobs the bus borrows the read port.
  input  logic         read_i,
  input  position_t    read_position_i,
  output accumulator_t accumulator_o
);

  accumulator_t memory[MaxPositions];
  accumulator_t fetched_q;
  tag_t         tag_q;

  always_ff @(posedge clk_i) begin
    if (step_i || read_i) fetched_q <= memory[step_i ? tag_i.position : read_position_i];
    if (step_i) begin
      if (tag_q.valid) memory[tag_q.position] <= total_o;
      tag_q <= tag_i;
    end
  end

  assign total_o       = (tag_q.from_bias ? bias_i : fetched_q) + accumulator_t'(sum_i);
  assign tag_o         = tag_q;
  assign accumulator_o = fetched_q;

endmodule
