// The engine and its RAM, with nothing but the host's pins showing.
module spi_board #(
  parameter int ADDR_WIDTH = 20,
  parameter int PARALLEL   = 8,
  parameter int N_INPUTS   = 32,
  parameter int N_NEURONS  = 1,
  parameter int N_TOTAL    = 4096
) (
  input  logic clk,
  input  logic rst,
  input  logic sclk,
  input  logic cs_n,
  input  logic mosi,
  output logic miso,
  output logic data_ready_n,
  output logic irq_n
);

  logic                  request, write, ack;
  logic [ADDR_WIDTH-1:0] address;
  logic [7:0]            to_ram, from_ram;

  spi_engine #(
    .ADDR_WIDTH(ADDR_WIDTH), .PARALLEL(PARALLEL),
    .N_INPUTS(N_INPUTS), .N_NEURONS(N_NEURONS), .N_TOTAL(N_TOTAL)
  ) u_engine (
    .clk_i(clk), .rst_i(rst), .sclk_i(sclk), .cs_ni(cs_n), .mosi_i(mosi), .miso_o(miso),
    .data_ready_no(data_ready_n), .irq_no(irq_n),
    .ram_request_o(request), .ram_write_o(write), .ram_address_o(address), .ram_data_o(to_ram),
    .ram_ack_i(ack), .ram_data_i(from_ram)
  );

  byte_ram #(.ADDR_WIDTH(ADDR_WIDTH)) u_ram (
    .clk_i(clk), .request_i(request), .write_i(write), .address_i(address), .data_i(to_ram),
    .ack_o(ack), .data_o(from_ram)
  );

endmodule
