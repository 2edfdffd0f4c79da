// From a frame's bytes to its command. It serves the commands that move data by itself.
module frame_decoder
  import spi_engine_pkg::*;
#(
  parameter logic [87:0] CONFIG = '0  // the answer to READ_CONFIG
) (
  input  logic        clk_i,
  input  logic        rst_i,

  input  logic        selected_i,
  input  logic        received_i,
  input  byte_t       received_byte_i,
  output byte_t       reply_o,

  output logic        command_o,  // for one cycle, once the opcode and its payload are in
  output byte_t       opcode_o,
  output logic [31:0] payload_o,  // its last byte rightmost

  input  byte_t       status_i,
  output logic        status_sent_o,
  output count_t      output_index_o,
  input  byte_t       output_i,

  output request_t    ram_o,
  input  logic        ram_ack_i,
  input  byte_t       ram_data_i
);

  typedef enum logic [1:0] {Opcode, Payload, Data} phase_e;

  phase_e      phase_q;
  logic [2:0]  missing_q;  // bytes of the payload
  logic [39:0] payload_q;
  count_t      index_q;    // bytes since the payload
  byte_t       fetched_q;

  address_t    address;
  count_t      length, next_index;
  logic [2:0]  missing;
  logic        in_data, data_received;

  assign {address, length} = payload_q;
  assign payload_o         = payload_q[31:0];
  assign output_index_o    = index_q;
  assign next_index        = index_q + count_t'(index_q != '1);
  assign in_data           = phase_q == Data;
  assign data_received     = in_data && received_i;
  assign status_sent_o     = data_received && opcode_o == OpStatus && index_q == 0;

  always_comb begin
    if (phase_q == Payload) missing = missing_q - 1;
    else unique case (received_byte_i)
      OpWriteRam, OpReadRam:      missing = 5;
      OpSetBase:                  missing = 4;
      OpSetNetType, OpRunNetwork: missing = 1;
      default:                    missing = 0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    command_o <= 0;
    if (rst_i || !selected_i) begin
      phase_q <= Opcode;
      index_q <= 0;
    end else if (data_received) begin
      index_q <= next_index;
    end else if (received_i) begin
      if (phase_q == Opcode) opcode_o <= received_byte_i;
      payload_q <= {payload_q[31:0], received_byte_i};
      missing_q <= missing;
      phase_q   <= missing == 0 ? Data : Payload;
      command_o <= missing == 0;
    end
  end

  // A read runs one byte ahead of the link.
  always_ff @(posedge clk_i) begin
    if (ram_ack_i) fetched_q <= ram_data_i;
    if (rst_i || ram_ack_i) begin
      ram_o.valid <= 0;
    end else if (opcode_o == OpWriteRam && data_received && index_q < length) begin
      ram_o <= {2'b11, address + address_t'(index_q), received_byte_i};
    end else if (opcode_o == OpReadRam && command_o) begin
      ram_o <= {2'b10, address, 8'h00};
    end else if (opcode_o == OpReadRam && data_received) begin
      ram_o <= {2'b10, address + address_t'(next_index), 8'h00};
    end
  end

  always_comb begin
    reply_o = 0;
    if (in_data) unique case (opcode_o)
      OpReadRam:    if (index_q < length) reply_o = fetched_q;
      OpStatus:     if (index_q == 0) reply_o = status_i;
      OpReadOutput: reply_o = output_i;
      OpReadConfig: if (index_q < 11) reply_o = CONFIG[87 - 8 * index_q[3:0] -: 8];
      default:      ;
    endcase
  end

endmodule
