// A weight-stationary array. Each step takes one slice of a patch, and lane n puts out its dot
// product with filter n, Taps + 2 + n steps later.
//
// Weights need no second buffer and no pause between tiles. load_i marks a tile's first slice
// of inputs and moves east with it, a lane a step. Filter n is offered to all lanes n steps
// after load_i, which is just when the mark reaches lane n.
module systolic_array
  import accelerator_pkg::*;
(
  input  logic         clk_i,
  input  logic         step_i,

  input  code_t        input_zero_point_i,
  input  code_t        weight_zero_point_i,
  input  logic         load_i,
  input  slice_t       inputs_i,
  input  slice_t       weights_i,
  input  tag_t         tag_i,

  output partial_sum_t sums_o[Lanes],
  output tag_t         tag_o          // one step ahead of sums_o[0]
);

  // The links into cell [tap][lane], from its west and its north. split_var makes each link a
  // net of its own in simulation, which saves copying them all on every clock.
  logic         load   [Taps][Lanes+1] /*verilator split_var*/;
  operand_t     operand[Taps][Lanes+1] /*verilator split_var*/;
  partial_sum_t sum    [Taps+1][Lanes] /*verilator split_var*/;

  for (genvar tap = 0; tap < Taps; tap++) begin : gen_row
    operand_t centred_input, centred_weight, weight;

    assign centred_input  = code_t'(inputs_i[8*tap+:8]) - input_zero_point_i;
    assign centred_weight = code_t'(weights_i[8*tap+:8]) - weight_zero_point_i;

    // Each row runs one step behind the row above, to meet the partial sums coming down.
    delay_line #(
      .Width(1 + 2 * $bits(operand_t)),
      .Depth(1 + tap)
    ) u_skew (
      .clk_i,
      .step_i,
      .data_i({load_i, centred_input, centred_weight}),
      .data_o({load[tap][0], operand[tap][0], weight})
    );

    for (genvar lane = 0; lane < Lanes; lane++) begin : gen_cell
      processing_element u_cell (
        .clk_i,
        .step_i,
        .weight_i (weight),
        .load_i   (load[tap][lane]),
        .operand_i(operand[tap][lane]),
        .sum_i    (sum[tap][lane]),
        .load_o   (load[tap][lane+1]),
        .operand_o(operand[tap][lane+1]),
        .sum_o    (sum[tap+1][lane])
      );
    end
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_edge
    assign sum[0][lane] = '0;
    assign sums_o[lane] = sum[Taps][lane];
  end

  delay_line #(
    .Width($bits(tag_t)),
    .Depth(Taps + 1)
  ) u_tag_delay (
    .clk_i,
    .step_i,
    .data_i(tag_i),
    .data_o(tag_o)
  );

endmodule
