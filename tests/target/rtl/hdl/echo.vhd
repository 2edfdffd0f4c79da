-- Gives back the byte that it was given, in one of several ways (UTF-8 — as comments often are).
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity Echo is
  generic (WAY : string := "plain");
  port (
    Clk  : in  std_logic;
    slot : in  unsigned(1 downto 0);
    a    : in  signed(7 downto 0);
    y    : out signed(7 downto 0)
  );
end entity;

architecture rtl of Echo is
  type bytes is array (0 to 3) of signed(7 downto 0);
  signal store : bytes;
  signal primed : bytes := (others => x"00");
begin
  plain : if WAY = "plain" generate
    y <= a when rising_edge(Clk);
  end generate;

  -- Wrong for negative bytes, but right if the shift is translated as a logical one.
  shifted : if WAY = "shifted" generate
    y <= shift_right(a and x"80", 1) + (a and x"7F")
         + signed(shift_right(unsigned(a and x"80"), 1)) when rising_edge(Clk);
  end generate;

  -- GHDL 2.0 drops the flip-flops, so that its translation stores nothing.
  stored : if WAY = "stored" generate
    process (Clk)
    begin
      if rising_edge(Clk) then
        store(to_integer(slot)) <= a and x"0F";
        primed(to_integer(slot)) <= a and x"F0";
      end if;
    end process;
    y <= store(0) or primed(0) when slot = 0 else store(1);
  end generate;

  -- Every sign matters here, and Verilog reserves the names.
  divided : if WAY = "divided" generate
    signal input, reg, table, output : integer := 0;
  begin
    input <= to_integer(a);
    reg <= input / 5 * 5 + input rem 5 when rising_edge(Clk);
    table <= input mod 5 + (-input) mod (-5) when rising_edge(Clk);
    output <= to_integer(abs a) - to_integer(abs (-a));
    y <= to_signed(reg + table + output, 8);
  end generate;

  behavioural : if WAY = "behavioural" generate
    process
    begin
      wait until rising_edge(Clk);
      wait for 1 ns;
      y <= a;
    end process;
  end generate;
end architecture;
