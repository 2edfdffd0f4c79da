// An int8 network engine on SPI. Its RAM lies outside it.
module spi_engine
  import spi_engine_pkg::*;
#(
  parameter int ADDR_WIDTH = 23,
  parameter int ACC_WIDTH  = 32,
  parameter int PARALLEL   = 8,
  parameter int N_INPUTS   = 32,
  parameter int N_NEURONS  = 1,
  parameter int N_TOTAL    = 4096
) (
  input  logic                  clk_i,
  input  logic                  rst_i,  // synchronous; hold it for four clocks

  input  logic                  sclk_i,
  input  logic                  cs_ni,
  input  logic                  mosi_i,
  output logic                  miso_o,
  output logic                  data_ready_no,
  output logic                  irq_no,

  // A request stands until a RESET or its acknowledgement, which comes a cycle later at the
  // soonest. For READ_RAM, SCLK must stay high three clocks longer than that takes.
  output logic                  ram_request_o,
  output logic                  ram_write_o,
  output logic [ADDR_WIDTH-1:0] ram_address_o,
  output byte_t                 ram_data_o,
  input  logic                  ram_ack_i,
  input  byte_t                 ram_data_i
);

  localparam logic [87:0] Config = {
    8'(ADDR_WIDTH), 16'(N_INPUTS), 8'(N_NEURONS), 8'(PARALLEL), 8'd8, 16'd1, 16'(N_TOTAL), 8'd1
  };

  logic        selected, received, command, status_sent, done, err;
  logic        abort, start_layer, start_dense, start_graph;
  logic        busy, dense_busy, graph_busy, dense_finished, graph_finished, fault;
  logic        beat, burst_over;
  logic [31:0] payload;
  byte_t       received_byte, reply, opcode, status, dense_output, dense_data, result;
  count_t      output_index, index_q;
  registers_t  registers;
  burst_t      burst, dense_burst, graph_burst;
  operands_t   dense_operands, graph_operands;
  // verilator lint_off UNUSEDSIGNAL
  request_t    request, host_request, run_request;  // addresses lose their high bits
  // verilator lint_on UNUSEDSIGNAL

  spi_link u_link (
    .clk_i, .rst_i, .sclk_i, .cs_ni, .mosi_i, .miso_o,
    .selected_o(selected), .received_o(received), .received_byte_o(received_byte), .reply_i(reply)
  );

  frame_decoder #(.CONFIG(Config)) u_decoder (
    .clk_i, .rst_i,
    .selected_i(selected), .received_i(received), .received_byte_i(received_byte), .reply_o(reply),
    .command_o(command), .opcode_o(opcode), .payload_o(payload),
    .status_i(status), .status_sent_o(status_sent),
    .output_index_o(output_index), .output_i(dense_output),
    .ram_o(host_request), .ram_ack_i, .ram_data_i
  );

  control #(.N_INPUTS(N_INPUTS), .N_NEURONS(N_NEURONS)) u_control (
    .clk_i, .rst_i,
    .command_i(command), .opcode_i(opcode), .payload_i(payload),
    .status_o(status), .status_sent_i(status_sent),
    .registers_o(registers), .abort_o(abort),
    .start_layer_o(start_layer), .start_dense_o(start_dense), .start_graph_o(start_graph),
    .busy_i(busy), .finished_i(dense_finished || graph_finished), .fault_i(fault),
    .done_o(done), .err_o(err)
  );

  dense_sequencer #(.N_INPUTS(N_INPUTS), .N_NEURONS(N_NEURONS)) u_dense (
    .clk_i, .abort_i(abort),
    .start_layer_i(start_layer), .start_network_i(start_dense), .num_layers_i(payload[7:0]),
    .registers_i(registers), .busy_o(dense_busy), .finished_o(dense_finished),
    .burst_o(dense_burst), .write_data_o(dense_data),
    .index_i(index_q), .beat_i(beat), .read_data_i(ram_data_i), .burst_over_i(burst_over),
    .operands_o(dense_operands), .result_i(result),
    .output_index_i(output_index), .output_o(dense_output)
  );

  graph_sequencer #(.PARALLEL(PARALLEL), .N_TOTAL(N_TOTAL)) u_graph (
    .clk_i, .abort_i(abort), .start_i(start_graph),
    .registers_i(registers), .busy_o(graph_busy), .finished_o(graph_finished), .fault_o(fault),
    .burst_o(graph_burst),
    .index_i(index_q), .beat_i(beat), .read_data_i(ram_data_i), .burst_over_i(burst_over),
    .operands_o(graph_operands), .result_i(result)
  );

  neuron #(.PARALLEL(PARALLEL), .ACC_WIDTH(ACC_WIDTH)) u_neuron (
    .clk_i, .operands_i(graph_busy ? graph_operands : dense_operands), .result_o(result)
  );

  // RAM belongs to the sequencer that is running, and otherwise to the host.
  assign busy        = dense_busy || graph_busy;
  assign burst       = graph_busy ? graph_burst : dense_burst;
  assign burst_over  = index_q == burst.length;
  assign beat        = busy && ram_ack_i;
  assign run_request = {
    !burst_over, burst.write, burst.base + address_t'(index_q), graph_busy ? result : dense_data
  };
  assign request     = busy ? run_request : host_request;

  always_ff @(posedge clk_i) index_q <= !busy || burst_over ? 0 : index_q + count_t'(beat);

  assign ram_request_o = request.valid;
  assign ram_write_o   = request.write;
  assign ram_address_o = request.address[ADDR_WIDTH-1:0];
  assign ram_data_o    = request.data;
  assign data_ready_no = !done;
  assign irq_no        = !err;

endmodule
