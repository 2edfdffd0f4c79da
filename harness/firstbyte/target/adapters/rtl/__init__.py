"""A user's firmware on a user's Verilog or VHDL. board/ is the C++ that lies between the two."""
