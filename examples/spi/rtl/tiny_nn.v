// A small dense-only engine for the SPI protocol, with its memory in an external SRAM.
module tiny_nn #(parameter N = 16) (
    input             sys_clk, sys_rst_n,
    input             sck, ss_n, sdi,
    output            sdo,
    output reg [15:0] sram_a,
    inout      [7:0]  sram_dq,
    output reg        sram_we_n
);
    localparam [87:0] CONFIG = {8'd16, N[15:0], N[7:0], 8'd1, 8'd8, 16'd1, 16'd4096, 8'd0};
    localparam [2:0] IDLE = 0, LAYER = 1, TABLE = 2, LOAD = 3, NEXT = 4, BIAS = 5, MAC = 6, COPY = 7;

    reg [2:0]  sck_s, ss_s, sdi_s, bits, state;
    reg [7:0]  rx, tx, op, status, wdata, layers;
    reg [15:0] pos, regs[0:8], table_a, src, i, k;
    reg [39:0] args;
    reg [87:0] desc;
    reg        got, done, to_b, chained;
    reg signed [7:0]  x[0:N-1], y[0:N-1];
    reg signed [31:0] acc;
    integer n;

    wire [15:0] w_a = desc[79:64], bias_a = desc[55:40], n_in = desc[31:16], n_out = desc[15:0];
    wire [15:0] dst = to_b ? regs[5] : regs[4];
    wire signed [7:0] q = sram_dq, floor = desc[33:32] == 0 ? -128 : 0;
    wire in_data = pos >= 6 && pos - 6 < args[15:0];
    assign sram_dq = sram_we_n ? 8'bz : wdata;
    assign sdo = tx[7];

    wire [7:0] reply = op == 8'h02 && in_data   ? sram_dq
                     : op == 8'h21 && pos == 1  ? status
                     : op == 8'h22 && pos <= N  ? y[pos - 1]
                     : op == 8'h30 && pos <= 11 ? CONFIG >> 8 * (11 - pos) : 0;

    always @(posedge sys_clk or negedge sys_rst_n) if (!sys_rst_n) begin
        {state, done, got, pos, bits, tx} <= 0;
        ss_s <= 7;
        sram_we_n <= 1;
        for (n = 0; n < 9; n = n + 1) regs[n] <= n < 6 ? 0 : n == 6 ? 1 : N;
        for (n = 0; n < N; n = n + 1) y[n] <= 0;
    end else begin
        {sck_s, ss_s, sdi_s} <= {sck_s[1:0], sck, ss_s[1:0], ss_n, sdi_s[1:0], sdi};
        {got, sram_we_n} <= 2'b01;
        if (ss_s[1]) {pos, bits, tx} <= 0;
        else if (sck_s[2:1] == 1) {rx, bits, got} <= {rx[6:0], sdi_s[1], bits + 3'd1, bits == 7};
        else if (sck_s[2:1] == 2) tx <= bits == 0 ? reply : tx << 1;
        if (!ss_s[1] && op == 8'h02 && pos >= 6) sram_a <= args[31:16] + pos - 6;

        if (got) begin
            pos <= pos + 1;
            if (pos == 0) {op, status} <= {rx, 6'd0, done, state != IDLE};
            else if (pos < 6) args <= {args[31:0], rx};
            if (op == 8'h01 && in_data) {sram_a, wdata, sram_we_n} <= {args[31:16] + pos - 16'd6, rx, 1'b0};
            if (op == 8'h10 && pos == 4 && args[23:16] < 9) regs[args[23:16]] <= {args[7:0], rx};
            if (op == 8'h21 && pos == 1 && status[1]) done <= 0;
        end

        case (state)
            IDLE: begin
                {table_a, src, to_b, i} <= {regs[3], regs[0], 17'd0};
                desc <= {8'd0, regs[1], 8'd0, regs[2], regs[6][7:0], regs[7], regs[8]};
                if (got && pos == 0 && rx == 8'h20) {state, chained, layers, sram_a} <= {LOAD, 9'd0, regs[0]};
                if (got && pos == 1 && op == 8'h23) {state, chained, layers} <= {LAYER, 1'b1, rx};
            end
            LAYER:
                if (layers == 0) {state, done} <= {IDLE, 1'b1};
                else {state, layers, sram_a, i} <= {TABLE, layers - 8'd1, table_a, 16'd0};
            TABLE: begin
                {desc, sram_a, i} <= {desc[79:0], q, sram_a + 16'd1, i + 16'd1};
                if (i == 10) {state, table_a, sram_a, i} <= {LOAD, table_a + 16'd11, src, 16'd0};
            end
            LOAD:
                if (i == n_in) {state, k} <= {NEXT, 16'd0};
                else {x[i], sram_a, i} <= {q, sram_a + 16'd1, i + 16'd1};
            NEXT: {state, sram_a, i} <= {k != n_out ? BIAS : chained ? COPY : LAYER, bias_a + k, 16'd0};
            BIAS: begin
                acc <= q;
                {state, sram_a} <= {MAC, w_a + k * n_in};
            end
            MAC:
                if (i == n_in) begin
                    y[k] <= acc > 127 ? 127 : acc < floor ? floor : acc;
                    {state, k} <= {NEXT, k + 16'd1};
                end else begin
                    acc <= acc + x[i] * q;
                    {sram_a, i} <= {sram_a + 16'd1, i + 16'd1};
                end
            COPY:
                if (i == n_out) {state, src, to_b} <= {LAYER, dst, !to_b};
                else {sram_a, wdata, sram_we_n, i} <= {dst + i, y[i], 1'b0, i + 16'd1};
        endcase

        if (got && pos == 0 && rx == 8'h0F) begin
            {state, done} <= {IDLE, 1'b0};
            for (n = 0; n < N; n = n + 1) y[n] <= 0;
        end
    end
endmodule
