// The core as registers.
//
//   0x00  START   write the layer's number
//   0x04  DONE    bit 0, which stays set until it is written
//   0x08  INPUT   8 bytes
//   0x10  OUTPUT  8 bytes
module dense_registers (
    input  logic        clk,
    input  logic        rst_n,
    input  logic        write,
    input  logic [ 4:2] address,
    input  logic [ 3:0] lanes,
    input  logic [31:0] write_data,
    output logic [31:0] read_data
);
  logic [63:0] x, y;
  logic finished, done;

  dense_core core (.start(write && address == 0), .layer(write_data[0]), .*);

  assign read_data = address[4] ? y[32*address[2]+:32] : {31'd0, done};

  always_ff @(posedge clk) begin
    if (!rst_n || (write && address == 1)) done <= 0;
    else if (finished) done <= 1;

    for (int lane = 0; lane < 4; lane++)
      if (write && address[4:3] == 1 && lanes[lane])
        x[32*address[2]+8*lane+:8] <= write_data[8*lane+:8];
  end
endmodule
