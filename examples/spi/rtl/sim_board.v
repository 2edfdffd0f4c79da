// For simulation: the engine, and a model of the SRAM chip beside it.
module sim_board #(parameter N = 16) (
    input  sys_clk, sys_rst_n, sck, ss_n, sdi,
    output sdo
);
    wire [15:0] sram_a;
    wire [7:0]  sram_dq;
    wire        sram_we_n;

    tiny_nn #(.N(N)) engine (.*);

    reg [7:0] sram[0:65535];
    assign sram_dq = sram_we_n ? sram[sram_a] : 8'bz;
    always @(negedge sys_clk) if (!sram_we_n) sram[sram_a] <= sram_dq;
endmodule
