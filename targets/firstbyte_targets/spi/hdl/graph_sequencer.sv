// Runs a table of neurons that each gather their inputs along edges, and stops at a faulty one.
module graph_sequencer
  import spi_engine_pkg::*;
#(
  parameter int PARALLEL = 8,
  parameter int N_TOTAL  = 4096
) (
  input  logic       clk_i,
  input  logic       abort_i,

  input  logic       start_i,
  // verilator lint_off UNUSEDSIGNAL
  input  registers_t registers_i,  // some are the dense layers'
  // verilator lint_on UNUSEDSIGNAL
  output logic       busy_o,
  output logic       finished_o,
  output logic       fault_o,

  output burst_t     burst_o,  // what it writes is the neuron's result
  // verilator lint_off UNUSEDSIGNAL
  input  count_t     index_i,  // never beyond N_TOTAL
  // verilator lint_on UNUSEDSIGNAL
  input  logic       beat_i,
  input  byte_t      read_data_i,
  input  logic       burst_over_i,

  output operands_t  operands_o,
  input  byte_t      result_i
);

  localparam int     IdBits = $clog2(N_TOTAL);
  localparam count_t Total  = count_t'(N_TOTAL);
  localparam count_t Spare  = count_t'(PARALLEL - 1);

  typedef enum logic [3:0] {
    Idle, NextNeuron, Descriptor, Inputs, Bias, NextEdge, Edge, Multiply, Store
  } state_e;

  state_e            state_q;
  // verilator lint_off UNUSEDSIGNAL
  graph_descriptor_t neuron_q;  // both have reserved bytes
  edge_t             edge_q;
  // verilator lint_on UNUSEDSIGNAL
  address_t          table_q, output_address;
  count_t            neurons_left_q, edges_q, padded;
  byte_t             signals[N_TOTAL], x_q;
  logic              first, is_output, bad_neuron, bad_edge;

  assign first          = neurons_left_q == registers_i.num_neurons_graph;
  assign padded         = (neuron_q.n_conn + Spare) & ~Spare;
  assign is_output      = neurons_left_q <= registers_i.n_out
                          && registers_i.n_out <= registers_i.num_neurons_graph;
  assign output_address = registers_i.buf_a_base
                          + address_t'(registers_i.n_out) - address_t'(neurons_left_q);

  // A source below an out_id that is below N_TOTAL needs no check of its own.
  assign bad_neuron = neuron_q.out_id >= Total || neuron_q.n_conn == 0;
  assign bad_edge   = edge_q.src_id >= neuron_q.out_id;

  assign busy_o     = state_q != Idle;
  assign finished_o = state_q == NextNeuron && neurons_left_q == 0;
  assign fault_o    = state_q == Inputs && bad_neuron || state_q == Multiply && bad_edge;

  always_comb begin
    unique case (state_q)
      Descriptor: burst_o = {1'b0, table_q, DescriptorBytes};
      Inputs:     burst_o = {1'b0, registers_i.x_base, first && !bad_neuron ? neuron_q.out_id : 16'd0};
      Edge:       burst_o = {1'b0, neuron_q.conn_ptr + {6'b0, edges_q, 2'b0}, EdgeBytes};
      Store:      burst_o = {1'b1, output_address, count_t'(is_output)};
      default:    burst_o = '0;
    endcase
  end

  assign operands_o = {
    state_q == Bias, neuron_q.bias,
    state_q == Multiply, x_q, edge_q.weight,
    is_linear(neuron_q.activation)
  };

  always_ff @(posedge clk_i) begin
    if (state_q == Inputs && beat_i) signals[IdBits'(index_i)] <= read_data_i;
    else if (state_q == Store) signals[IdBits'(neuron_q.out_id)] <= result_i;
    x_q <= signals[IdBits'(edge_q.src_id)];
  end

  always_ff @(posedge clk_i) begin
    if (state_q == Descriptor && beat_i) neuron_q <= {neuron_q[79:0], read_data_i};
    if (state_q == Edge && beat_i) edge_q <= {edge_q[23:0], read_data_i};

    if (abort_i || fault_o) begin
      state_q <= Idle;
    end else if (state_q == Idle) begin
      if (start_i) begin
        state_q        <= NextNeuron;
        table_q        <= registers_i.table_base;
        neurons_left_q <= registers_i.num_neurons_graph;
      end
    end else if (burst_over_i) begin
      unique case (state_q)
        NextNeuron: state_q <= finished_o ? Idle : Descriptor;
        Descriptor: state_q <= Inputs;
        Inputs:     state_q <= Bias;
        Bias: begin
          state_q <= NextEdge;
          edges_q <= 0;
        end
        NextEdge:   state_q <= edges_q == padded ? Store : Edge;
        Edge:       state_q <= Multiply;
        Multiply: begin
          state_q <= NextEdge;
          edges_q <= edges_q + 1;
        end
        default: begin  // Store
          state_q        <= NextNeuron;
          neurons_left_q <= neurons_left_q - 1;
          table_q        <= table_q + address_t'(DescriptorBytes);
        end
      endcase
    end
  end

endmodule
