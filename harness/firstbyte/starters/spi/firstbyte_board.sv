// Your engine and its memory, as they sit on the board. firstbyte drives these pins, and no others.
module firstbyte_board (
  input  wire clk,
  input  wire rst,  // active high
  input  wire sclk,
  input  wire cs_n,
  input  wire mosi,
  output wire miso   // add data_ready_n and irq_n to have them tested too
);

  // 1. Put your engine here, in place of this line.
  assign miso = 1'b0;

  // 2. If its RAM is a chip of its own, put a model of that here, and wire the two together.

endmodule
