// Runs the dense layers of a descriptor table, or the one layer that the registers describe.
module dense_sequencer
  import spi_engine_pkg::*;
#(
  parameter int N_INPUTS  = 32,
  parameter int N_NEURONS = 1
) (
  input  logic       clk_i,
  input  logic       abort_i,

  input  logic       start_layer_i,
  input  logic       start_network_i,
  input  byte_t      num_layers_i,
  // verilator lint_off UNUSEDSIGNAL
  input  registers_t registers_i,  // some are the graph's
  // verilator lint_on UNUSEDSIGNAL
  output logic       busy_o,
  output logic       finished_o,

  output burst_t     burst_o,
  output byte_t      write_data_o,
  // verilator lint_off UNUSEDSIGNAL
  input  count_t     index_i,  // never beyond a layer's width
  // verilator lint_on UNUSEDSIGNAL
  input  logic       beat_i,
  input  byte_t      read_data_i,
  input  logic       burst_over_i,

  output operands_t  operands_o,
  input  byte_t      result_i,

  input  count_t     output_index_i,
  output byte_t      output_o
);

  localparam int InputBits  = $clog2(N_INPUTS + 1);
  localparam int NeuronBits = $clog2(N_NEURONS + 1);

  typedef enum logic [3:0] {
    Idle, NextLayer, Descriptor, Inputs, NextNeuron, Bias, Weights, Store, Copy
  } state_e;

  state_e            state_q;
  dense_descriptor_t layer_q;
  address_t          table_q, source_q, destination;
  byte_t             layers_left_q, x_q;
  logic              network_q, to_b_q;
  count_t            neuron_q;
  count_t            written_q;  // outputs from here on read as zero, so RESET need not clear them
  byte_t             inputs[N_INPUTS+1], outputs[N_NEURONS+1];

  assign busy_o      = state_q != Idle;
  assign finished_o  = state_q == NextLayer && layers_left_q == 0;
  assign destination = to_b_q ? registers_i.buf_b_base : registers_i.buf_a_base;

  always_comb begin
    unique case (state_q)
      Descriptor: burst_o = {1'b0, table_q, DescriptorBytes};
      Inputs:     burst_o = {1'b0, source_q, layer_q.n_inputs};
      Bias:       burst_o = {1'b0, layer_q.bias_addr + address_t'(neuron_q), 16'd1};
      Weights:    burst_o = {1'b0, layer_q.w_base, layer_q.n_inputs};
      Copy:       burst_o = {1'b1, destination, layer_q.n_neurons};
      default:    burst_o = '0;
    endcase
  end

  assign operands_o = {
    state_q == Bias && beat_i, read_data_i,
    state_q == Weights && beat_i, x_q, read_data_i,
    is_linear(layer_q.activation)
  };
  assign write_data_o = outputs[NeuronBits'(index_i)];

  always_ff @(posedge clk_i) begin
    if (state_q == Inputs && beat_i) inputs[InputBits'(index_i)] <= read_data_i;
    if (state_q == Store) outputs[NeuronBits'(neuron_q)] <= result_i;
    x_q      <= inputs[InputBits'(index_i)];
    output_o <= output_index_i < written_q ? outputs[NeuronBits'(output_index_i)] : 0;
  end

  always_ff @(posedge clk_i) begin
    if (state_q == Descriptor && beat_i) layer_q <= {layer_q[79:0], read_data_i};

    if (abort_i) begin
      state_q   <= Idle;
      written_q <= 0;
    end else if (state_q == Idle) begin
      if (start_layer_i || start_network_i) begin
        state_q       <= start_network_i ? NextLayer : Inputs;
        network_q     <= start_network_i;
        layers_left_q <= start_network_i ? num_layers_i : 0;
        layer_q       <= registers_i.layer;
        table_q       <= registers_i.table_base;
        source_q      <= registers_i.x_base;
        to_b_q        <= 0;
      end
    end else if (burst_over_i) begin
      unique case (state_q)
        NextLayer:  state_q <= finished_o ? Idle : Descriptor;
        Descriptor: state_q <= Inputs;
        Inputs: begin
          state_q  <= NextNeuron;
          neuron_q <= 0;
        end
        NextNeuron: state_q <= neuron_q != layer_q.n_neurons ? Bias : network_q ? Copy : NextLayer;
        Bias:       state_q <= Weights;
        Weights:    state_q <= Store;
        Store: begin
          state_q        <= NextNeuron;
          neuron_q       <= neuron_q + 1;
          layer_q.w_base <= layer_q.w_base + address_t'(layer_q.n_inputs);
          if (neuron_q == written_q) written_q <= neuron_q + 1;
        end
        default: begin  // Copy
          state_q       <= NextLayer;
          layers_left_q <= layers_left_q - 1;
          table_q       <= table_q + address_t'(DescriptorBytes);
          source_q      <= destination;
          to_b_q        <= !to_b_q;
        end
      endcase
    end
  end

endmodule
