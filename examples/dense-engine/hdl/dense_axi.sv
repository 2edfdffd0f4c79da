module dense_axi (
    input  logic        aclk,
    input  logic        aresetn,
    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [ 4:0] s_axi_awaddr,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    input  logic [ 4:0] s_axi_araddr,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,
    output logic [31:0] s_axi_rdata
);
  logic write, read;
  logic [31:0] read_data;

  assign write = s_axi_awvalid && s_axi_wvalid && !s_axi_bvalid;
  assign read = s_axi_arvalid && !s_axi_rvalid && !write;
  assign {s_axi_awready, s_axi_wready, s_axi_arready} = {write, write, read};

  dense_registers registers (
      .clk(aclk),
      .rst_n(aresetn),
      .address(write ? s_axi_awaddr[4:2] : s_axi_araddr[4:2]),
      .lanes(s_axi_wstrb),
      .write_data(s_axi_wdata),
      .*
  );

  always_ff @(posedge aclk) begin
    s_axi_bvalid <= aresetn && (write || (s_axi_bvalid && !s_axi_bready));
    s_axi_rvalid <= aresetn && (read || (s_axi_rvalid && !s_axi_rready));
    if (read) s_axi_rdata <= read_data;
  end
endmodule
