// ZTA-Q's post-MAC requantizer for one lane: a pipeline from sums to codes, and their block RAM.
//
// Nothing overflows after the accumulator, so a value past the clamp never wraps back into it.
module requantizer
  import accelerator_pkg::*;
(
  input  logic         clk_i,
  input  logic         step_i,

  input  multiplier_t  multiplier_i,
  input  shift_t       shift_i,
  input  rounding_e    rounding_i,
  input  code_t        zero_point_i,
  input  code_t        min_i,
  input  code_t        max_i,

  input  logic         valid_i,
  input  position_t    position_i,
  input  accumulator_t sum_i,

  input  position_t    read_position_i,
  output code_t        code_o
);

  typedef logic signed [63:0] wide_t;

  // Drop the multiplier's fraction bits, with ties up. A left shift drops that many fewer.
  // To round once, this stage rounds only if the next has nothing to discard.
  function automatic wide_t round_product(wide_t product);
    logic [5:0] bits = shift_i > 0 ? 6'd31 - shift_i : 6'd31;
    logic rounds = rounding_i == RoundTwice || (rounding_i == RoundOnce && shift_i >= 0);

    return (product >>> bits) + wide_t'(rounds && product[bits-1]);
  endfunction

  // Shift right. Ties go away from zero after a rounded product, and up after an unrounded one.
  function automatic wide_t round_shift(wide_t value);
    logic [4:0] bits = shift_i < 0 ? 5'(-shift_i) : '0;
    logic [30:0] discarded = 31'({value[30:0], 31'b0} >> bits);
    logic sign = value[63], round = discarded[30], sticky = |discarded[29:0];
    logic up = rounding_i == RoundTwice ? !sign || sticky : rounding_i == RoundOnce;

    return (value >>> bits) + wide_t'(round && up);
  endfunction

  function automatic code_t clamp(wide_t value);
    return value < wide_t'(min_i) ? min_i : value > wide_t'(max_i) ? max_i : code_t'(value);
  endfunction

  accumulator_t sum_q;
  wide_t        product_q, scaled_q, shifted_q;
  logic         valid;
  position_t    position;
  code_t        memory[MaxPositions];
  code_t        code_q;

  delay_line #(
    .Width(1 + $bits(position_t)),
    .Depth(RequantizerStages)
  ) u_position_delay (
    .clk_i,
    .step_i,
    .data_i({valid_i, position_i}),
    .data_o({valid, position})
  );

  always_ff @(posedge clk_i) begin
    code_q <= memory[read_position_i];
    if (step_i) begin
      if (valid) memory[position] <= clamp(shifted_q + wide_t'(zero_point_i));
      shifted_q <= round_shift(scaled_q);
      scaled_q  <= round_product(product_q);
      product_q <= wide_t'(sum_q) * wide_t'({1'b0, multiplier_i});
      sum_q     <= sum_i;
    end
  end

  assign code_o = code_q;

endmodule
