// Delays a value by Depth steps.
module delay_line #(
  parameter int Width = 1,
  parameter int Depth = 1
) (
  input  logic             clk_i,
  input  logic             step_i,
  input  logic [Width-1:0] data_i,
  output logic [Width-1:0] data_o
);

  logic [Width-1:0] stage_q[Depth];

  always_ff @(posedge clk_i) begin
    if (step_i) begin
      for (int i = Depth - 1; i > 0; i--) stage_q[i] <= stage_q[i-1];
      stage_q[0] <= data_i;
    end
  end

  assign data_o = stage_q[Depth-1];

endmodule
