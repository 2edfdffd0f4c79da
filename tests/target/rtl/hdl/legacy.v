// A byte-wide Wishbone slave in the old style, for a CPU whose stb lasts one cycle.
//   0  a FIFO: a write pushes, and a read pops
//   1  a byte that can be read back 400 cycles after it is written
//   2  a register on a divided clock, which only the edge of reset clears
//   3  the number of pushes
`timescale 1ns / 1ps
module legacy (clk, reset, stb, we, adr, din, dout, ack);
  input clk, reset, stb, we;  // reset is active low
  input [1:0] adr;
  input [7:0] din;
  output [7:0] dout;
  output ack;

  reg [7:0] dout, slow, pending, fifo[0:63];
  reg [31:0] divided;
  reg [8:0] left;
  reg [5:0] head, tail;
  reg ack, half;

  always @(posedge half or negedge reset)
    if (!reset) divided <= 0;
    else divided <= divided << 1 | divided >> 31;

  always @(posedge clk)
    if (!reset) {head, tail, ack, half, left, slow} <= #1 0;
    else begin
      {ack, half} <= #1 {stb, !half};
      if (left) left <= #1 left - 1;
      if (left == 1) slow <= #1 pending;
      if (stb)
        case ({we, adr})
          3'b100: {fifo[head], head} <= #1 {din, head + 6'd1};
          3'b000: {dout, tail} <= #1 {fifo[tail], tail + 6'd1};
          3'b101: {pending, left} <= #1 {din, 9'd400};
          3'b001: dout <= #1 slow;
          default: dout <= #1 adr[0] ? head : |divided;
        endcase
    end
endmodule
