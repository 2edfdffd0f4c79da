// The block RAM that holds a job's patches: written a bus word at a time, read a slice at a time.
module input_buffer
  import accelerator_pkg::*;
(
  input  logic         clk_i,

  input  logic         write_i,
  input  slice_index_t write_index_i,
  input  logic         write_high_i,  // which half of the slice
  input  logic [31:0]  write_data_i,

  input  slice_index_t read_index_i,
  output slice_t       read_data_o
);

  logic [31:0] low[InputSlices], high[InputSlices];
  slice_t      slice_q;

  always_ff @(posedge clk_i) begin
    slice_q <= {high[read_index_i], low[read_index_i]};
    if (write_i && !write_high_i) low[write_index_i] <= write_data_i;
    if (write_i && write_high_i) high[write_index_i] <= write_data_i;
  end

  assign read_data_o = slice_q;

endmodule
