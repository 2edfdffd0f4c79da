// An 8x8 dense layer, one product a clock. The weights of two layers are in ROM.
module dense_core (
    input  logic        clk,
    input  logic        rst_n,
    input  logic        start,
    input  logic        layer,
    input  logic [63:0] x,
    output logic [63:0] y,
    output logic        finished  // for one clock
);
  logic signed [7:0] weights[128];
  initial $readmemh("weights.hex", weights);

  logic busy;
  logic [6:0] step;  // layer, output, input
  logic signed [19:0] sum, next_sum, scaled;

  assign next_sum = sum + weights[step] * $signed(x[8*step[2:0]+:8]);
  assign scaled   = next_sum >>> 7;

  always_ff @(posedge clk) begin
    finished <= 0;
    if (!rst_n) begin
      busy <= 0;
    end else if (start) begin
      busy <= 1;
      step <= {layer, 6'd0};
      sum  <= 0;
    end else if (busy) begin
      step <= step + 1;
      sum  <= next_sum;
      if (&step[2:0]) begin
        y[8*step[5:3]+:8] <= scaled > 127 ? 8'h7f : scaled < -128 ? 8'h80 : scaled[7:0];
        sum <= 0;
      end
      if (&step[5:0]) {busy, finished} <= 2'b01;
    end
  end
endmodule
