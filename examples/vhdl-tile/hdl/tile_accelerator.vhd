-- Adds the product of two 8x8 int8 matrices to 64 int32 sums, one row of inputs a clock.
--
--   0x000  CONTROL  write: bits 3..0 the rows (1 to 8), bit 4 start from zero. Starts the tile.
--   0x004  STATUS   read:  bit 0 done
--   0x040  WEIGHTS  write: 16 words, four int8 in each, row by row
--   0x080  INPUTS   write: likewise
--   0x100  SUMS     read:  64 words
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity tile_accelerator is
  port (
    clk      : in  std_logic;
    rst      : in  std_logic;
    wb_cyc_i : in  std_logic;
    wb_stb_i : in  std_logic;
    wb_we_i  : in  std_logic;
    wb_adr_i : in  std_logic_vector(6 downto 0);  -- counts words
    wb_dat_i : in  std_logic_vector(31 downto 0);
    wb_dat_o : out std_logic_vector(31 downto 0);
    wb_ack_o : out std_logic
  );
end entity;

architecture rtl of tile_accelerator is
  subtype int8 is integer range -128 to 127;
  type quad is array (0 to 3) of int8;
  type tile is array (0 to 15) of quad;
  type sum_row is array (0 to 7) of integer;
  type sum_tile is array (0 to 7) of sum_row;

  signal weights, inputs   : tile;
  signal sums              : sum_tile;
  signal row               : integer range 0 to 7;
  signal last_row          : integer range 0 to 7;
  signal busy, fresh, ack  : std_logic;

  function unpack(word : std_logic_vector(31 downto 0)) return quad is
    variable values : quad;
  begin
    for i in quad'range loop
      values(i) := to_integer(signed(word(8 * i + 7 downto 8 * i)));
    end loop;
    return values;
  end function;
begin
  wb_ack_o <= ack;

  process (clk)
    variable address   : integer range 0 to 127;
    variable low, high : quad;
    variable total     : sum_row;
  begin
    if rising_edge(clk) then
      if busy = '1' then
        low  := inputs(2 * row);
        high := inputs(2 * row + 1);
        total := sums(row);
        if fresh = '1' then
          total := (others => 0);
        end if;
        for n in 0 to 7 loop
          for k in 0 to 3 loop
            total(n) := total(n) + low(k) * weights(2 * k + n / 4)(n mod 4)
                                 + high(k) * weights(2 * k + 8 + n / 4)(n mod 4);
          end loop;
        end loop;
        sums(row) <= total;
        if row = last_row then
          busy <= '0';
        else
          row <= row + 1;
        end if;
      end if;

      ack <= '0';
      if wb_cyc_i = '1' and wb_stb_i = '1' and ack = '0' then
        ack <= '1';
        address := to_integer(unsigned(wb_adr_i));
        if wb_we_i = '0' then
          if address >= 64 then
            total := sums(address / 8 mod 8);
            wb_dat_o <= std_logic_vector(to_signed(total(address mod 8), 32));
          else
            wb_dat_o <= (0 => not busy, others => '0');
          end if;
        elsif address / 16 = 1 then
          weights(address mod 16) <= unpack(wb_dat_i);
        elsif address / 16 = 2 then
          inputs(address mod 16) <= unpack(wb_dat_i);
        elsif address = 0 then
          last_row <= to_integer(unsigned(wb_dat_i(2 downto 0)) - 1);
          fresh    <= wb_dat_i(4);
          row      <= 0;
          busy     <= '1';
        end if;
      end if;

      if rst = '1' then
        busy <= '0';
        ack  <= '0';
      end if;
    end if;
  end process;
end architecture;
