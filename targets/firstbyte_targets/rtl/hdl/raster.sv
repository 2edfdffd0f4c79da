// Walks a rectangle of the input buffer row by row, and gives the offset of each place in turn.
module raster
  import accelerator_pkg::*;
(
  input  logic         clk_i,
  input  logic         restart_i,
  input  logic         advance_i,

  input  slice_index_t last_column_i,
  input  slice_index_t column_step_i,
  input  slice_index_t row_step_i,

  output slice_index_t offset_o
);

  slice_index_t column_q, row_start_q, offset_q;

  always_ff @(posedge clk_i) begin
    if (restart_i) begin
      column_q    <= '0;
      row_start_q <= '0;
      offset_q    <= '0;
    end else if (advance_i && column_q == last_column_i) begin
      column_q    <= '0;
      row_start_q <= row_start_q + row_step_i;
      offset_q    <= row_start_q + row_step_i;
    end else if (advance_i) begin
      column_q <= column_q + 1'b1;
      offset_q <= offset_q + column_step_i;
    end
  end

  assign offset_o = offset_q;

endmodule
