// Walks a job: for each tile, one step for each position, then enough steps to empty the lanes.
//
// A tile's first Lanes steps each take one slice of weights, so a tile is never shorter than
// that. When the bus has none ready the whole datapath holds still, however long it takes.
module sequencer
  import accelerator_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_i,

  input  logic         start_i,
  input  walk_t        walk_i,
  output logic         done_o,

  input  logic         weights_valid_i,
  output logic         weights_stall_o,  // more may be wanted, but not yet

  output slice_index_t index_o,          // into the input buffer; the rest follow by a cycle
  output logic         step_o,
  output logic         final_step_o,     // a step from the last tile on, when sums come out whole
  output logic         load_o,
  output tag_t         tag_o
);

  // Steps from a slice entering the array to the last lane storing its code.
  localparam int Latency = Taps + Lanes + 1 + RequantizerStages;

  typedef enum logic [1:0] {
    Idle,
    Load,    // the first Lanes steps of a tile
    Stream,  // the rest of the tile
    Drain
  } state_e;

  state_e       state_d, state_q;
  position_t    position_q;  // also counts the steps of Drain
  slice_index_t tile_q, position_offset, tile_offset;

  logic step, loaded, tile_ends, last_tile;

  assign step      = state_q == Load ? weights_valid_i : state_q != Idle;
  assign loaded    = position_q >= position_t'(Lanes - 1);
  assign tile_ends = step && state_q != Drain && loaded && position_q >= walk_i.last_position;
  assign last_tile = tile_q == walk_i.last_tile;

  // The state after the next step.
  always_comb begin
    state_d = state_q;
    if (tile_ends) state_d = last_tile ? Drain : Load;
    else if (state_q == Load && loaded) state_d = Stream;
    else if (state_q == Drain && position_q == position_t'(Latency - 1)) state_d = Idle;
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) state_q <= Idle;
    else if (start_i) state_q <= Load;
    else if (step) state_q <= state_d;

    if (start_i || tile_ends) position_q <= '0;
    else if (step) position_q <= position_q + 1'b1;

    if (start_i) tile_q <= '0;
    else if (tile_ends && !last_tile) tile_q <= tile_q + 1'b1;
  end

  raster u_positions (
    .clk_i,
    .restart_i    (start_i || tile_ends),
    .advance_i    (step),
    .last_column_i(slice_index_t'(walk_i.last_column)),
    .column_step_i(walk_i.column_step),
    .row_step_i   (walk_i.row_step),
    .offset_o     (position_offset)
  );

  raster u_tiles (
    .clk_i,
    .restart_i    (start_i),
    .advance_i    (tile_ends),
    .last_column_i(walk_i.last_in_run),
    .column_step_i(slice_index_t'(1)),
    .row_step_i   (walk_i.run_step),
    .offset_o     (tile_offset)
  );

  // These wait out the input buffer's read, which also keeps the bus off the array's enable.
  logic step_q, final_step_q, load_q;
  tag_t tag_q;

  always_ff @(posedge clk_i) begin
    step_q       <= step;
    final_step_q <= step && last_tile;
    load_q       <= position_q == '0;
    tag_q        <= '{valid: state_q != Drain, from_bias: tile_q == '0, position: position_q};
  end

  assign done_o          = state_q == Idle;
  assign weights_stall_o = state_q == Stream;
  assign index_o         = position_offset + tile_offset;
  assign step_o          = step_q;
  assign final_step_o    = final_step_q;
  assign load_o          = load_q;
  assign tag_o           = tag_q;

endmodule
