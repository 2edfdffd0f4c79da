// Takes eight bytes, then gives eight.
module dense_stream (
    input  logic       clk,
    input  logic       rst_n,
    input  logic       layer,
    input  logic       in_valid,
    output logic       in_ready,
    input  logic [7:0] in_data,
    output logic       out_valid,
    input  logic       out_ready,
    output logic [7:0] out_data
);
  logic [63:0] x, y;
  logic [2:0] count;
  logic taking, giving, finished;

  dense_core core (.start(taking && &count), .*);

  assign taking   = in_valid && in_ready;
  assign giving   = out_valid && out_ready;
  assign out_data = y[8*count+:8];

  always_ff @(posedge clk) begin
    if (taking) x[8*count+:8] <= in_data;
    if (taking || giving) count <= count + 1;
    if (taking && &count) in_ready <= 0;
    if (finished) out_valid <= 1;
    if (!rst_n || (giving && &count)) {in_ready, out_valid, count} <= {2'b10, 3'd0};
  end
endmodule
