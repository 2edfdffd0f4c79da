// Sixteen words of RAM behind every bus at once. Each answers after two wait states.
// Word 16 never answers, 17 answers with an error, 18 is 0, 19 comes from a file,
// 20 is a register that nothing resets, and 21 stops the simulation.
`include "marks.svh"

module scratchpad #(
    parameter ROM = "",
    parameter logic [7:0] TOP = 0
) (
    input logic clk_i, rst_ni,
    input logic [7:0] strap,
    input logic spare,
    input logic [95:0] wide_i,
    output logic [95:0] wide_o,

    input logic wbs_cyc_i, wbs_stb_i, wbs_we_i,
    input logic [6:2] wbs_adr_i,
    input logic [3:0] wbs_sel_i,
    input logic [31:0] wbs_dat_i,
    output logic [31:0] wbs_dat_o,
    output logic wbs_ack_o, wbs_err_o,

    input logic i_pipe_cyc, i_pipe_stb, i_pipe_we,
    input logic [6:0] i_pipe_addr,
    input logic [3:0] i_pipe_sel,
    input logic [31:0] i_pipe_data,
    output logic [31:0] o_pipe_data,
    output logic o_pipe_stall, o_pipe_answered, o_pipe_err,

    input logic PSEL, PENABLE, PWRITE,
    input logic [6:0] PADDR,
    input logic [3:0] PSTRB,
    input logic [31:0] PWDATA,
    output logic [31:0] PRDATA,
    output logic PREADY, PSLVERR,

    input logic S_AWVALID, S_WVALID, S_BREADY, S_ARVALID, S_RREADY,
    input logic [6:0] S_AWADDR, S_ARADDR,
    input logic [3:0] S_WSTRB,
    input logic [31:0] S_WDATA,
    output logic [31:0] S_RDATA,
    output logic [1:0] S_BRESP, S_RRESP,
    output logic S_AWREADY, S_WREADY, S_BVALID, S_ARREADY, S_RVALID
);
  logic [31:0] ram[16], result, unreset;
  logic [7:0] rom[1];
  logic [4:0] word, held;
  logic [2:0] stage;
  logic warm, addressed, writing, done, good, bad;
  initial $readmemh(ROM, rom);

  task automatic start(logic write, logic [4:0] at, logic [3:0] lanes, logic [31:0] data);
    {stage, word, writing} <= {3'd1, at, write};
    result <= at < 16 ? ram[at] : at == 19 ? {TOP, `MARK, strap, rom[0]} : at == 20 ? unreset : 0;
    if (at == 21) $fatal(1, "word 21");
    if (write && at == 20) unreset <= data;
    for (int i = 0; i < 4; i++) if (write && at < 16 && lanes[i]) ram[at][8*i+:8] <= data[8*i+:8];
  endtask

  always_ff @(posedge clk_i or negedge rst_ni)
    if (!rst_ni) {stage, warm, addressed} <= 0;
    else begin
      stage <= stage << 1;
      warm  <= i_pipe_stb;
      if (S_AWVALID && S_AWREADY) {addressed, held} <= {1'b1, S_AWADDR[6:2]};
      if (i_pipe_cyc && i_pipe_stb && !o_pipe_stall) begin
        start(i_pipe_we, i_pipe_addr[6:2], i_pipe_sel, i_pipe_data);
      end else if (stage == 0) begin
        if (wbs_cyc_i && wbs_stb_i) start(wbs_we_i, wbs_adr_i, wbs_sel_i, wbs_dat_i);
        if (PSEL && !PENABLE) start(PWRITE, PADDR[6:2], PSTRB, PWDATA);
        if (S_ARVALID) start(0, S_ARADDR[6:2], 0, 0);
        if (S_WVALID && addressed) begin
          start(1, held, S_WSTRB, S_WDATA);
          addressed <= 0;
        end
      end
    end

  assign done = stage[2] && word != 16;
  assign {good, bad} = {done && word != 17, done && word == 17};
  assign {wbs_dat_o, o_pipe_data, PRDATA, S_RDATA} = {4{done ? result : ~result}};
  assign {wbs_ack_o, wbs_err_o, o_pipe_answered, o_pipe_err} = {2{good, bad}};
  assign {o_pipe_stall, PREADY, PSLVERR} = {!warm, done, bad};
  assign {S_AWREADY, S_WREADY, S_ARREADY} = {!addressed, addressed && stage == 0, stage == 0};
  assign {S_BVALID, S_RVALID} = {done && writing, done && !writing};
  assign {S_BRESP, S_RRESP} = {2{bad, 1'b0}};
  assign wide_o = ~wide_i;
endmodule
