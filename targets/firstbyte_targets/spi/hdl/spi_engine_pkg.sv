// Version 1 of the protocol: its opcodes, and its records as they lie in RAM, first byte leftmost.
package spi_engine_pkg;

  typedef logic [7:0]  byte_t;
  typedef logic [15:0] count_t;
  typedef logic [23:0] address_t;

  localparam byte_t OpWriteRam   = 8'h01;
  localparam byte_t OpReadRam    = 8'h02;
  localparam byte_t OpReset      = 8'h0F;
  localparam byte_t OpSetBase    = 8'h10;
  localparam byte_t OpSetNetType = 8'h11;
  localparam byte_t OpStart      = 8'h20;
  localparam byte_t OpStatus     = 8'h21;
  localparam byte_t OpReadOutput = 8'h22;
  localparam byte_t OpRunNetwork = 8'h23;
  localparam byte_t OpReadConfig = 8'h30;

  localparam count_t DescriptorBytes = 11;
  localparam count_t EdgeBytes       = 4;

  typedef struct packed {
    address_t w_base;
    address_t bias_addr;
    byte_t    activation;
    count_t   n_inputs;
    count_t   n_neurons;
  } dense_descriptor_t;

  typedef struct packed {
    address_t conn_ptr;
    count_t   n_conn;
    count_t   out_id;
    byte_t    activation;
    byte_t    bias;
    count_t   reserved;
  } graph_descriptor_t;

  typedef struct packed {
    count_t src_id;
    byte_t  weight;
    byte_t  reserved;
  } edge_t;

  // What SET_BASE writes.
  typedef struct packed {
    address_t          x_base;
    address_t          table_base;
    address_t          buf_a_base;
    address_t          buf_b_base;
    dense_descriptor_t layer;  // the one that START runs
    count_t            num_neurons_graph;
    count_t            n_out;
  } registers_t;

  // One byte to or from RAM. It stands until it is acknowledged, a cycle later at the soonest.
  typedef struct packed {
    logic     valid;
    logic     write;
    address_t address;
    byte_t    data;
  } request_t;

  // A sequencer's step: move `length` bytes at ascending addresses. With none it takes one cycle.
  typedef struct packed {
    logic     write;
    address_t base;
    count_t   length;
  } burst_t;

  // What a sequencer gives the neuron: a bias to begin with, then inputs with their weights.
  typedef struct packed {
    logic  bias_valid;
    byte_t bias;
    logic  pair_valid;
    byte_t x;
    byte_t weight;
    logic  linear;
  } operands_t;

  function automatic logic is_linear(byte_t activation);
    return (activation & 8'h03) == 0;
  endfunction

endpackage
