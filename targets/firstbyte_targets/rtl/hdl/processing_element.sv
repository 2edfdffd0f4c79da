// One multiply-accumulate cell. Its weight stays put, while operands pass from west to east
// and partial sums from north to south.
module processing_element
  import accelerator_pkg::*;
(
  input  logic         clk_i,
  input  logic         step_i,

  input  operand_t     weight_i,
  input  logic         load_i,     // this operand is a tile's first, so take weight_i with it
  input  operand_t     operand_i,
  input  partial_sum_t sum_i,

  output logic         load_o,
  output operand_t     operand_o,
  output partial_sum_t sum_o
);

  operand_t     weight_q;
  logic         load_q;
  operand_t     operand_q;
  partial_sum_t sum_q;

  always_ff @(posedge clk_i) begin
    if (step_i) begin
      sum_q     <= sum_i + operand_q * weight_q;
      operand_q <= operand_i;
      load_q    <= load_i;
      if (load_i) weight_q <= weight_i;
    end
  end

  assign load_o    = load_q;
  assign operand_o = operand_q;
  assign sum_o     = sum_q;

endmodule
