// An int8 matrix multiplier and requantizer behind a 32-bit Wishbone B4 pipelined slave. This
// module holds the registers, which firmware_c/accelerator/registers.h names for software.
//
// Only the control state is reset. Junk in the datapath runs ahead of a job's own values, which
// overwrite anything that the junk touched.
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

  localparam logic [31:0] Id = 32'h4642_0002;

  localparam logic [15:0] RegStatus          = 16'h0004;
  localparam logic [15:0] RegStart           = 16'h0004;
  localparam logic [15:0] RegInputZeroPoint  = 16'h0020;
  localparam logic [15:0] RegWeightZeroPoint = 16'h0024;
  localparam logic [15:0] RegOutputZeroPoint = 16'h0028;
  localparam logic [15:0] RegOutputMin       = 16'h002C;
  localparam logic [15:0] RegOutputMax       = 16'h0030;
  localparam logic [15:0] RegRounding        = 16'h0034;
  localparam logic [15:0] RegPositions       = 16'h0040;
  localparam logic [15:0] RegColumns         = 16'h0044;
  localparam logic [15:0] RegColumnStep      = 16'h0048;
  localparam logic [15:0] RegRowStep         = 16'h004C;
  localparam logic [15:0] RegTiles           = 16'h0050;
  localparam logic [15:0] RegRun             = 16'h0054;
  localparam logic [15:0] RegRunStep         = 16'h0058;
  localparam logic [15:0] RegBias            = 16'h0080;
  localparam logic [15:0] RegMultiplier      = 16'h00A0;
  localparam logic [15:0] RegShift           = 16'h00C0;
  localparam logic [15:0] RegWeights         = 16'h0400;
  localparam logic [15:0] RegCodes           = 16'h0800;
  localparam logic [15:0] RegSums            = 16'h1000;
  localparam logic [15:0] RegInputs          = 16'h8000;

  // Decoding

  logic [15:0] address;
  logic at_weights, at_codes, at_sums, at_inputs;
  logic accept, write, weights_stall;

  assign address    = {wb_adr_i, 2'b00};
  assign at_weights = address[15:10] == RegWeights[15:10];
  assign at_codes   = address[15:10] == RegCodes[15:10];
  assign at_sums    = address[15:12] == RegSums[15:12];
  assign at_inputs  = address[15] == RegInputs[15];

  assign wb_stall_o = at_weights && weights_stall;
  assign accept     = wb_cyc_i && wb_stb_i && !wb_stall_o;
  assign write      = accept && wb_we_i;

  // Writes

  code_t        input_zero_point_q, weight_zero_point_q, output_zero_point_q, min_q, max_q;
  rounding_e    rounding_q;
  walk_t        walk_q;
  accumulator_t bias_q[Lanes];
  multiplier_t  multiplier_q[Lanes];
  shift_t       shift_q[Lanes];
  slice_t       weights_q;

  always_ff @(posedge clk_i) begin
    if (write && at_weights) begin
      weights_q[32*address[2]+:32] <= wb_dat_i;
    end else if (write) begin
      unique case (address)
        RegInputZeroPoint:  input_zero_point_q <= code_t'(wb_dat_i);
        RegWeightZeroPoint: weight_zero_point_q <= code_t'(wb_dat_i);
        RegOutputZeroPoint: output_zero_point_q <= code_t'(wb_dat_i);
        RegOutputMin:       min_q <= code_t'(wb_dat_i);
        RegOutputMax:       max_q <= code_t'(wb_dat_i);
        RegRounding:        rounding_q <= rounding_e'(wb_dat_i[1:0]);
        RegPositions:       walk_q.last_position <= position_t'(wb_dat_i - 1);
        RegColumns:         walk_q.last_column <= position_t'(wb_dat_i - 1);
        RegColumnStep:      walk_q.column_step <= slice_index_t'(wb_dat_i);
        RegRowStep:         walk_q.row_step <= slice_index_t'(wb_dat_i);
        RegTiles:           walk_q.last_tile <= slice_index_t'(wb_dat_i - 1);
        RegRun:             walk_q.last_in_run <= slice_index_t'(wb_dat_i - 1);
        RegRunStep:         walk_q.run_step <= slice_index_t'(wb_dat_i);
        default: ;
      endcase
      unique case (address[15:5])
        RegBias[15:5]:       bias_q[address[4:2]] <= wb_dat_i;
        RegMultiplier[15:5]: multiplier_q[address[4:2]] <= multiplier_t'(wb_dat_i);
        RegShift[15:5]:      shift_q[address[4:2]] <= shift_t'(wb_dat_i);
        default: ;
      endcase
    end
  end

  // Reads. Every access is acknowledged in the next cycle, when block RAM has its data.

  logic ack_q, at_codes_q, at_sums_q, done;
  logic [2:0] word_q;
  logic [31:0] register_q;
  accumulator_t accumulators[Lanes];
  slice_t codes;

  always_ff @(posedge clk_i) begin
    ack_q      <= accept && !rst_i;
    at_codes_q <= at_codes;
    at_sums_q  <= at_sums;
    word_q     <= address[4:2];
    register_q <= address == RegStatus ? 32'(done) : Id;
  end

  assign wb_ack_o = ack_q && wb_cyc_i;
  assign wb_dat_o = at_codes_q ? codes[32*word_q[0]+:32] :
                    at_sums_q  ? accumulators[word_q]    : register_q;

  // Datapath

  logic step, final_step, load;
  slice_index_t index;
  slice_t inputs;
  partial_sum_t sums[Lanes];
  tag_t input_tag, lane_tag[Lanes+1];

  sequencer u_sequencer (
    .clk_i,
    .rst_i,
    .start_i        (write && address == RegStart),
    .walk_i         (walk_q),
    .done_o         (done),
    .weights_valid_i(write && at_weights && address[2]),
    .weights_stall_o(weights_stall),
    .index_o        (index),
    .step_o         (step),
    .final_step_o   (final_step),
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
    .step_i             (step),
    .input_zero_point_i (input_zero_point_q),
    .weight_zero_point_i(weight_zero_point_q),
    .load_i             (load),
    .inputs_i           (inputs),
    .weights_i          (weights_q),
    .tag_i              (input_tag),
    .sums_o             (sums),
    .tag_o              (lane_tag[0])
  );

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    accumulator_t total;

    accumulator_lane u_accumulators (
      .clk_i,
      .step_i         (step),
      .bias_i         (bias_q[lane]),
      .sum_i          (sums[lane]),
      .tag_i          (lane_tag[lane]),
      .tag_o          (lane_tag[lane+1]),
      .total_o        (total),
      .read_i         (accept && at_sums),
      .read_position_i(address[11:5]),
      .accumulator_o  (accumulators[lane])
    );

    requantizer u_requantizer (
      .clk_i,
      .step_i         (final_step),
      .multiplier_i   (multiplier_q[lane]),
      .shift_i        (shift_q[lane]),
      .rounding_i     (rounding_q),
      .zero_point_i   (output_zero_point_q),
      .min_i          (min_q),
      .max_i          (max_q),
      .valid_i        (lane_tag[lane+1].valid),
      .position_i     (lane_tag[lane+1].position),
      .sum_i          (total),
      .read_position_i(address[9:3]),
      .code_o         (codes[8*lane+:8])
    );
  end

endmodule
