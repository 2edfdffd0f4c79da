// An int8 matrix multiplier behind a 32-bit Wishbone B4 pipelined slave. This module holds the
// registers, which firmware_c/accelerator/registers.h names for software.
//
// Only the control state is reset. Junk in the datapath runs ahead of a job's first tile, which
// overwrites anything that the junk touched.
module accelerator
  import accelerator_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_i,  // synchronous, as Wishbone requires

  input  logic        wb_cyc_i,
  input  logic        wb_stb_i,
  input  logic        wb_we_i,
  input  logic [15:2] wb_adr_i,
  input  logic [31:0] wb_dat_i,
  output logic [31:0] wb_dat_o,
  output logic        wb_ack_o,
  output logic        wb_stall_o
);

  localparam logic [31:0] Id = 32'h4642_0001;

  localparam logic [15:0] RegId        = 16'h0000;
  localparam logic [15:0] RegStatus    = 16'h0004;
  localparam logic [15:0] RegCommand   = 16'h0008;
  localparam logic [15:0] RegPositions = 16'h000C;
  localparam logic [15:0] RegTiles     = 16'h0010;
  localparam logic [15:0] RegZeroPoint = 16'h0014;
  localparam logic [15:0] RegBias      = 16'h0020;
  localparam logic [15:0] RegWeights   = 16'h0400;
  localparam logic [15:0] RegResults   = 16'h1000;
  localparam logic [15:0] RegInputs    = 16'h8000;

  // Decoding

  logic [15:0] address;
  logic at_bias, at_weights, at_results, at_inputs;
  logic accept, write, read, weights_stall;

  assign address    = {wb_adr_i, 2'b00};
  assign at_bias    = address[15:5] == RegBias[15:5];
  assign at_weights = address[15:10] == RegWeights[15:10];
  assign at_results = address[15:12] == RegResults[15:12];
  assign at_inputs  = address[15] == RegInputs[15];

  assign wb_stall_o = at_weights && weights_stall;
  assign accept     = wb_cyc_i && wb_stb_i && !wb_stall_o;
  assign write      = accept && wb_we_i;
  assign read       = accept && !wb_we_i;

  // Writes

  position_t    last_position_q;
  slice_index_t last_tile_q;
  code_t        zero_point_q;
  accumulator_t bias_q[Lanes];
  slice_t       weights_q;

  always_ff @(posedge clk_i) begin
    if (write) begin
      if (address == RegPositions) last_position_q <= position_t'(wb_dat_i - 1);
      if (address == RegTiles) last_tile_q <= slice_index_t'(wb_dat_i - 1);
      if (address == RegZeroPoint) zero_point_q <= code_t'(wb_dat_i);
      if (at_bias) bias_q[address[4:2]] <= wb_dat_i;
      if (at_weights && !address[2]) weights_q[31:0] <= wb_dat_i;
      if (at_weights && address[2]) weights_q[63:32] <= wb_dat_i;
    end
  end

  // Reads. Every access is acknowledged in the next cycle, when block RAM has its data.

  logic ack_q, at_results_q, done;
  logic [2:0] lane_q;
  logic [31:0] register_q;
  accumulator_t accumulators[Lanes];

  always_ff @(posedge clk_i) begin
    ack_q        <= accept && !rst_i;
    at_results_q <= at_results;
    lane_q       <= address[4:2];
    unique case (address)
      RegId:     register_q <= Id;
      RegStatus: register_q <= 32'(done);
      default:   register_q <= '0;
    endcase
  end

  assign wb_ack_o = ack_q && wb_cyc_i;
  assign wb_dat_o = at_results_q ? accumulators[lane_q] : register_q;

  // Datapath

  logic step, load;
  slice_index_t index;
  slice_t inputs;
  partial_sum_t sums[Lanes];
  tag_t input_tag, lane_tag[Lanes+1];

  sequencer u_sequencer (
    .clk_i,
    .rst_i,
    .command_valid_i(write && address == RegCommand),
    .command_i      (command_e'(wb_dat_i[1:0])),
    .last_position_i(last_position_q),
    .last_tile_i    (last_tile_q),
    .done_o         (done),
    .weights_valid_i(write && at_weights && address[2]),
    .weights_stall_o(weights_stall),
    .index_o        (index),
    .step_o         (step),
    .load_o         (load),
    .tag_o          (input_tag)
  );

  input_buffer u_input_buffer (
    .clk_i,
    .write_i      (write && at_inputs),
    .write_index_i(address[14:3]),
    .write_high_i (address[2]),
    .write_data_i (wb_dat_i),
    .read_index_i (index),
    .read_data_o  (inputs)
  );

  systolic_array u_array (
    .clk_i,
    .step_i      (step),
    .zero_point_i(zero_point_q),
    .load_i      (load),
    .inputs_i    (inputs),
    .weights_i   (weights_q),
    .tag_i       (input_tag),
    .sums_o      (sums),
    .tag_o       (lane_tag[0])
  );

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    accumulator_lane u_lane (
      .clk_i,
      .step_i         (step),
      .bias_i         (bias_q[lane]),
      .sum_i          (sums[lane]),
      .tag_i          (lane_tag[lane]),
      .tag_o          (lane_tag[lane+1]),
      .read_i         (read && at_results),
      .read_position_i(address[11:5]),
      .accumulator_o  (accumulators[lane])
    );
  end

endmodule
