module dense_apb (
    input  logic        PCLK,
    input  logic        PRESETn,
    input  logic        PSEL,
    input  logic        PENABLE,
    input  logic        PWRITE,
    input  logic [ 4:0] PADDR,
    input  logic [ 3:0] PSTRB,
    input  logic [31:0] PWDATA,
    output logic [31:0] PRDATA
);
  dense_registers registers (
      .clk(PCLK),
      .rst_n(PRESETn),
      .write(PSEL && PENABLE && PWRITE),
      .address(PADDR[4:2]),
      .lanes(PSTRB),
      .write_data(PWDATA),
      .read_data(PRDATA)
  );
endmodule
