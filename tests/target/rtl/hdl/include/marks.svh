`define MARK 8'(`HALF_MARK * 2)
