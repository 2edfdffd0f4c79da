// The registers, the status bits, and the commands that change them or begin a run.
module control
  import spi_engine_pkg::*;
#(
  parameter int N_INPUTS  = 32,
  parameter int N_NEURONS = 1
) (
  input  logic        clk_i,
  input  logic        rst_i,

  input  logic        command_i,
  input  byte_t       opcode_i,
  input  logic [31:0] payload_i,
  output byte_t       status_o,  // as it was when STATUS arrived
  input  logic        status_sent_i,

  output registers_t  registers_o,
  output logic        abort_o,
  output logic        start_layer_o,
  output logic        start_dense_o,
  output logic        start_graph_o,
  input  logic        busy_i,
  input  logic        finished_i,
  input  logic        fault_i,

  output logic        done_o,
  output logic        err_o
);

  logic     graph_q, network_q, reported_q, run, capture;
  byte_t    selector;
  address_t value;

  assign {selector, value} = payload_i;
  assign abort_o       = rst_i || command_i && opcode_i == OpReset;
  assign capture       = command_i && opcode_i == OpStatus;
  assign run           = command_i && opcode_i == OpRunNetwork && !busy_i;
  assign start_layer_o = command_i && opcode_i == OpStart && !busy_i;
  assign start_dense_o = run && !graph_q;
  assign start_graph_o = run && graph_q;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      registers_o                  <= '0;
      registers_o.layer.activation <= 1;
      registers_o.layer.n_inputs   <= count_t'(N_INPUTS);
      registers_o.layer.n_neurons  <= count_t'(N_NEURONS);
    end else if (command_i && opcode_i == OpSetBase) begin
      unique case (selector)
        0:       registers_o.x_base            <= value;
        1:       registers_o.layer.w_base      <= value;
        2:       registers_o.layer.bias_addr   <= value;
        3:       registers_o.table_base        <= value;
        4:       registers_o.buf_a_base        <= value;
        5:       registers_o.buf_b_base        <= value;
        6:       registers_o.layer.activation  <= value[7:0];
        7:       registers_o.layer.n_inputs    <= value[15:0];
        8:       registers_o.layer.n_neurons   <= value[15:0];
        9:       registers_o.num_neurons_graph <= value[15:0];
        10:      registers_o.n_out             <= value[15:0];
        default: ;
      endcase
    end
  end

  // Of two assignments in one cycle, the later wins.
  always_ff @(posedge clk_i) begin
    if (!busy_i) network_q <= run;
    if (command_i && opcode_i == OpSetNetType && !(busy_i && network_q)) graph_q <= value[7:0] == 2;

    // A poll clears only the completion that it reports, never one that came after its capture.
    if (capture) {status_o, reported_q} <= {5'b0, err_o, done_o, busy_i, done_o};
    if (status_sent_i && reported_q) done_o <= 0;
    if (finished_i) {done_o, reported_q} <= 2'b10;

    if (start_graph_o) err_o <= 0;
    if (fault_i) err_o <= 1;
    if (abort_o) {graph_q, done_o, err_o} <= '0;
  end

endmodule
