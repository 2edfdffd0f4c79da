// bias + Σ x·w, saturated. Pairs fill the lanes, and are summed once every lane has one.
// The result is ready two cycles after the last pair.
module neuron
  import spi_engine_pkg::*;
#(
  parameter int PARALLEL  = 8,
  parameter int ACC_WIDTH = 32
) (
  input  logic      clk_i,
  input  operands_t operands_i,
  output byte_t     result_o
);

  typedef logic signed [ACC_WIDTH-1:0] acc_t;

  logic [8*PARALLEL-1:0] x_q, weights_q;
  byte_t                 filled_q;
  acc_t                  acc_q, lowest;

  function automatic acc_t dot(logic [8*PARALLEL-1:0] x, logic [8*PARALLEL-1:0] weights);
    dot = 0;
    for (int lane = 0; lane < PARALLEL; lane++) begin
      dot += acc_t'($signed(x[8*lane +: 8])) * acc_t'($signed(weights[8*lane +: 8]));
    end
  endfunction

  always_ff @(posedge clk_i) begin
    if (operands_i.pair_valid) begin
      x_q       <= (8 * PARALLEL)'({x_q, operands_i.x});
      weights_q <= (8 * PARALLEL)'({weights_q, operands_i.weight});
    end

    if (operands_i.bias_valid) begin
      acc_q    <= acc_t'($signed(operands_i.bias));
      filled_q <= 0;
    end else if (filled_q == byte_t'(PARALLEL)) begin
      acc_q    <= acc_q + dot(x_q, weights_q);
      filled_q <= byte_t'(operands_i.pair_valid);
    end else if (operands_i.pair_valid) begin
      filled_q <= filled_q + 1;
    end
  end

  assign lowest   = operands_i.linear ? -128 : 0;
  assign result_o = acc_q > 127 ? 127 : acc_q < lowest ? lowest[7:0] : acc_q[7:0];

endmodule
