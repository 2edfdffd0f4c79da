// A mode 0 slave, from pins to bytes. SCLK must stay high, and low, for four clocks or more.
module spi_link
  import spi_engine_pkg::*;
(
  input  logic  clk_i,
  input  logic  rst_i,

  input  logic  sclk_i,
  input  logic  cs_ni,
  input  logic  mosi_i,
  output logic  miso_o,

  output logic  selected_o,
  output logic  received_o,  // on the rising edge that completes a byte
  output byte_t received_byte_o,
  input  byte_t reply_i      // taken on the falling edge that follows
);

  // The pins are asynchronous, so each passes two flip-flops.
  logic [2:0] sclk_q;
  logic [1:0] cs_nq, mosi_q;
  logic [2:0] bits_q;
  logic [6:0] incoming_q;
  byte_t      outgoing_q;
  logic       rose, fell;

  assign rose            = sclk_q[2:1] == 2'b01;
  assign fell            = sclk_q[2:1] == 2'b10;
  assign selected_o      = !cs_nq[1];
  assign received_o      = selected_o && rose && bits_q == 7;
  assign received_byte_o = {incoming_q, mosi_q[1]};
  assign miso_o          = outgoing_q[7];

  always_ff @(posedge clk_i) begin
    sclk_q <= {sclk_q[1:0], sclk_i};
    cs_nq  <= {cs_nq[0], cs_ni || rst_i};
    mosi_q <= {mosi_q[0], mosi_i};

    if (!selected_o) begin
      bits_q     <= 0;
      outgoing_q <= 0;
    end else if (rose) begin
      bits_q     <= bits_q + 1;
      incoming_q <= received_byte_o[6:0];
    end else if (fell) begin
      outgoing_q <= bits_q == 0 ? reply_i : outgoing_q << 1;
    end
  end

endmodule
