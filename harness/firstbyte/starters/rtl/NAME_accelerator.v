// Put your own design in firstbyte.toml instead of this one, a multiply-accumulator on APB.
//   0x0  the sum
//   0x4  write two int8 values, in the low two bytes, to add their product to the sum
module accelerator (
    input             pclk,
    input             psel,
    input             penable,
    input             pwrite,
    input      [ 2:0] paddr,
    input      [31:0] pwdata,
    output reg [31:0] prdata
);
  wire signed [31:0] product = $signed(pwdata[15:8]) * $signed(pwdata[7:0]);

  always @(posedge pclk)
    if (psel && penable && pwrite) prdata <= paddr[2] ? prdata + product : pwdata;
endmodule
