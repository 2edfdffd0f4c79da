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

  logic [Width-1:0] delayed[Depth+1] /*verilator split_var*/;

  for (genvar i = 0; i < Depth; i++) begin : gen_stage
    logic [Width-1:0] stage_q;

    always_ff @(posedge clk_i) begin
      if (step_i) stage_q <= delayed[i];
    end

    assign delayed[i+1] = stage_q;
  end

  assign delayed[0] = data_i;
  assign data_o     = delayed[Depth];

endmodule
