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

  // The rest follow index_o by a cycle, as the input buffer's data does.
  output slice_index_t index_o,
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

  state_e       state_q;
  position_t    position_q;  // also counts the steps of Drain
  slice_index_t tile_q;
  logic         from_bias_q;

  logic step, loaded, tile_ends;

  assign step      = state_q == Load ? weights_valid_i : state_q != Idle;
  assign loaded    = position_q >= position_t'(Lanes - 1);
  assign tile_ends = loaded && position_q >= last_position_i;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q <= Idle;
    end else if (command_valid_i) begin
      state_q     <= command_i inside {CommandStart, CommandContinue} ? Load : Idle;
      from_bias_q <= command_i == CommandStart;
      position_q  <= '0;
      tile_q      <= '0;
      index_o     <= '0;
    end else if (step) begin
      position_q <= position_q + 1'b1;
      index_o    <= index_o + last_tile_i + 1'b1;  // the same slice of the next patch
      if (state_q == Drain) begin
        if (position_q == position_t'(Latency - 1)) state_q <= Idle;
      end else if (tile_ends) begin
        state_q     <= tile_q == last_tile_i ? Drain : Load;
        from_bias_q <= 1'b0;
        position_q  <= '0;
        tile_q      <= tile_q + 1'b1;
        index_o     <= tile_q + 1'b1;
      end else if (loaded) begin
        state_q <= Stream;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    step_o          <= step;
    load_o          <= state_q == Load && position_q == '0;
    tag_o.valid     <= state_q != Drain && position_q <= last_position_i;
    tag_o.from_bias <= from_bias_q;
    tag_o.position  <= position_q;
  end

  assign done_o          = state_q == Idle;
  assign weights_stall_o = state_q == Stream;

endmodule
