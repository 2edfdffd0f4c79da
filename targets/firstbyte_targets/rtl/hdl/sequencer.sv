// Walks a job: for each tile, one step for each position, then enough steps to empty the array.
//
// A tile's first Lanes steps each take one slice of weights, so a tile is never shorter than
// that. When the bus has none ready the whole datapath holds still, however long it takes.
module sequencer
  import accelerator_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_i,

  input  logic         command_valid_i,
  input  command_e     command_i,
  input  position_t    last_position_i,
  input  slice_index_t last_tile_i,
  output logic         done_o,

  input  logic         weights_valid_i,
  output logic         weights_stall_o,  // more may be wanted, but not yet

  output slice_index_t index_o,          // into the input buffer; the rest follow by a cycle
  output logic         step_o,
  output logic         load_o,
  output tag_t         tag_o
);

  // Steps from a slice entering the array to the last lane storing its sum.
  localparam int Latency = Taps + Lanes + 1;

  typedef enum logic [1:0] {
    Idle,
    Load,    // the first Lanes steps of a tile
    Stream,  // the rest of the tile
    Drain
  } state_e;

  state_e       state_d, state_q;
  position_t    position_q;  // also counts the steps of Drain
  slice_index_t tile_q, index_q;
  logic         from_bias_q;

  logic step, loaded, tile_ends;

  assign step      = state_q == Load ? weights_valid_i : state_q != Idle;
  assign loaded    = position_q >= position_t'(Lanes - 1);
  assign tile_ends = state_q != Drain && loaded && position_q >= last_position_i;

  // The state after the next step.
  always_comb begin
    state_d = state_q;
    unique case (state_q)
      Load, Stream: begin
        if (tile_ends) state_d = tile_q == last_tile_i ? Drain : Load;
        else if (loaded) state_d = Stream;
      end
      Drain:   if (position_q == position_t'(Latency - 1)) state_d = Idle;
      default: ;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) state_q <= Idle;
    else if (command_valid_i) state_q <= command_i == CommandReset ? Idle : Load;
    else if (step) state_q <= state_d;
  end

  always_ff @(posedge clk_i) begin
    if (command_valid_i) begin
      from_bias_q <= command_i != CommandContinue;
      position_q  <= '0;
      tile_q      <= '0;
      index_q     <= '0;
    end else if (step && tile_ends) begin
      from_bias_q <= 1'b0;
      position_q  <= '0;
      tile_q      <= tile_q + 1'b1;
      index_q     <= tile_q + 1'b1;
    end else if (step) begin
      position_q <= position_q + 1'b1;
      index_q    <= index_q + last_tile_i + 1'b1;  // the same slice of the next patch
    end
  end

  // These wait out the input buffer's read, which also keeps the bus off the array's enable.
  logic step_q, load_q;
  tag_t tag_q;

  always_ff @(posedge clk_i) begin
    step_q          <= step;
    load_q          <= state_q == Load && position_q == '0;
    tag_q.valid     <= state_q != Drain && position_q <= last_position_i;
    tag_q.from_bias <= from_bias_q;
    tag_q.position  <= position_q;
  end

  assign done_o          = state_q == Idle;
  assign weights_stall_o = state_q == Stream;
  assign index_o         = index_q;
  assign step_o          = step_q;
  assign load_o          = load_q;
  assign tag_o           = tag_q;

endmodule
