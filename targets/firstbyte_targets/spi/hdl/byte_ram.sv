// Block RAM that answers in one cycle. Its words are wide so that a simulation starts sooner.
module byte_ram #(
  parameter int ADDR_WIDTH = 20
) (
  input  logic                  clk_i,
  input  logic                  request_i,
  input  logic                  write_i,
  input  logic [ADDR_WIDTH-1:0] address_i,
  input  logic [7:0]            data_i,
  output logic                  ack_o,
  output logic [7:0]            data_o
);

  logic [63:0] words[2**(ADDR_WIDTH-3)], word_q;
  logic [2:0]  lane_q;

  always_ff @(posedge clk_i) begin
    ack_o <= request_i && !ack_o;
    if (request_i) begin
      if (write_i) words[address_i[ADDR_WIDTH-1:3]][8*address_i[2:0] +: 8] <= data_i;
      word_q <= words[address_i[ADDR_WIDTH-1:3]];
      lane_q <= address_i[2:0];
    end
  end

  assign data_o = word_q[8*lane_q +: 8];

endmodule
