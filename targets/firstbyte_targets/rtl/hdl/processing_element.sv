// One multiply-accumulate cell. Its weight stays put, while operands pass from west to east
// and partial sums from north to south.
module processing_element
  import accelerator_pkg::*;
(
  input  logic         clk_i,
  input  logic         step_i,

  input  code_t        weight_i,
  input  logic         load_i,     // this operand is a tile's first, so take weight_i with it
  input  operand_t     operand_i,
  input  partial_sum_t sum_i,

  output logic         load_o,
  output operand_t     operand_o,
  output partial_sum_t sum_o
);

  code_t weight_q;

  always_ff @(posedge clk_i) begin
    if (step_i) begin
      sum_o     <= sum_i + operand_o * weight_q;
      operand_o <= operand_i;
      load_o    <= load_i;
      if (load_i) weight_q <= weight_i;
    end
  end

endmodule
