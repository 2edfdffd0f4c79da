// Gives any engine the pins that master.cpp drives. Its other inputs are left at zero.
module firstbyte_spi_pins (
  input  wire clk,
  input  wire rst,
  input  wire sclk,
  input  wire cs_n,
  input  wire mosi,
  output wire miso,
  output wire data_ready_n,
  output wire irq_n
);

  wire rst_n = !rst;

  // verilator lint_off PINMISSING
  `FIRSTBYTE_TOP #(`FIRSTBYTE_PARAMETERS) top (`FIRSTBYTE_PINS);

endmodule
