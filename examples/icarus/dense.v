// A dense layer that does one multiply-accumulate a clock, then shifts and saturates.
module dense #(
    parameter INPUTS = 1,
    parameter OUTPUTS = 1,
    parameter SHIFT = 0,
    parameter RELU = 0,
    parameter WEIGHTS = ""
) (
    input clk,
    input start,
    input [8*INPUTS-1:0] x,
    output reg [8*OUTPUTS-1:0] y,
    output done
);
  localparam ACC_BITS = 16;
  localparam signed LOWEST = RELU ? 0 : -128;

  reg signed [7:0] weights[0:OUTPUTS*INPUTS-1];
  initial $readmemh(WEIGHTS, weights);

  integer row = 0, column = 0;
  reg signed [ACC_BITS-1:0] acc = 0;
  wire signed [ACC_BITS-1:0] sum = acc + weights[row*INPUTS+column] * $signed(x[8*column+:8]);
  wire signed [ACC_BITS-1:0] scaled = sum >>> SHIFT;
  assign done = row == OUTPUTS;

  always @(posedge clk)
    if (start && !done) begin
      acc <= sum;
      column <= column + 1;
      if (column == INPUTS - 1) begin
        y[8*row+:8] <= scaled > 127 ? 127 : scaled < LOWEST ? LOWEST : scaled;
        acc <= 0;
        column <= 0;
        row <= row + 1;
      end
    end
endmodule
