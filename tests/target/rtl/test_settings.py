"""Finding ports and laying out memory, which need no simulator."""

import pytest

from firstbyte import FirstbyteError
from firstbyte.target.adapters.rtl.bus import Bus
from firstbyte.target.adapters.rtl.design import Hdl
from firstbyte.target.adapters.rtl.memory import Ram, Span, memory_map
from firstbyte.target.adapters.rtl.ports import Port, Ports


def ports(inputs, outputs=""):
    return Ports(Port(name, name in inputs.split(), 1) for name in f"{inputs} {outputs}".split())


def wishbone(**keys):
    return Bus(protocol="wishbone", address=0x1000, size=16, **keys)


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ("STB_I WE_I ADR_I DAT_I", "DAT_O ACK_O"),
        ("i_wb_stb i_wb_we i_wb_addr i_wb_data", "o_wb_data o_wb_ack"),
        ("bus__stb bus__we bus__adr bus__dat_w", "bus__dat_r bus__ack"),
        ("io_wb_STB io_wb_WE io_wb_ADR io_wb_DAT_MOSI", "io_wb_DAT_MISO io_wb_ACK"),
        ("wbStb wbWe wbAddr wbWData", "wbRData wbAck"),
    ],
)
def test_the_usual_names_are_found_among_others(inputs, outputs):
    wires = wishbone().connect(ports(f"pixel_data mode_sel {inputs}", f"dma_err {outputs}"))
    assert list(wires) == ["stb", "we", "adr", "dat_w", "dat_r", "ack"]
    assert [port.name for port in wires.values()] == f"{inputs} {outputs}".split()


def test_a_missing_signal_lists_the_ports():
    with pytest.raises(
        FirstbyteError, match=r"wishbone's ack\..* has: stb, we, adr, din, dout, ok"
    ):
        wishbone().connect(ports("stb we adr din", "dout ok"))


def test_what_could_be_guessed_wrongly_is_asked():
    both = ports("a_stb a_we a_adr a_din b_stb b_we b_adr b_din", "a_dout a_ack b_dout b_ack")
    with pytest.raises(FirstbyteError, match=r"bus\.prefix"):
        wishbone().connect(both)
    with pytest.raises(FirstbyteError, match="Does b_adr count bytes or words"):
        wishbone().settings(wishbone(prefix="b_").connect(both))
    with pytest.raises(FirstbyteError, match="Each of clk, io_clk could be the clock"):
        Hdl(sources=["a"], top="a").wire(ports("clk io_clk"), [])


@pytest.mark.parametrize(
    ("name", "keys", "level"),
    [
        *((name, {}, 1) for name in ["rst", "wb_rst_i", "i_reset", "RESET_IN", "main_rst"]),
        *((name, {}, 0) for name in ["rst_n", "rst_ni", "PRESETn", "s_axi_aresetn", "nRST"]),
        ("rst", {"reset_active": "low"}, 0),
        ("clear", {"reset": "clear"}, 1),
    ],
)
def test_reset_starts_at_its_active_level(name, keys, level):
    wiring = Hdl(sources=["a"], top="a", **keys).wire(ports(f"clk {name} first"), [])
    assert wiring.settings()["RESETS"] == [(name,)]
    assert wiring.settings()["PORTS"][1] == (name, 1, 1, level)
    assert wiring.loose.names == "first"


@pytest.mark.parametrize(("width", "lowest", "step"), [(32, 0, 1), (30, 0, 4), (8, 2, 4)])
def test_the_shape_of_an_address_port_tells_what_it_counts(width, lowest, step):
    assert wishbone().step({"adr": Port("adr", True, width, lowest)}) == step


@pytest.mark.parametrize(
    ("use", "library"),
    [
        ("library SoC; USE SoC.Types.all;", "soc"),
        ("u : entity soc.types port map (a);", "soc"),
        ("use work.types.all; use unisim.vcomponents.all; -- use old.types.all;", "work"),
    ],
)
def test_a_library_is_named_as_its_sources_name_it(tmp_path, use, library):
    (tmp_path / "a.vhd").write_text(f"-- ação\npackage TYPES is end;\n{use}")
    assert f"--work={library}" in Hdl(sources=["a.vhd"], top="a").read(tmp_path).options


def test_memory_that_overlaps_or_overflows_is_refused(tmp_path):
    (file := tmp_path / "w.bin").write_bytes(bytes(16))
    weights, bus = Ram(address=0x100, file=file), Span(0x200, 0x204)
    assert memory_map([weights], bus, Span(0x110, 0x200))["INPUT"] == 0x110
    for ram, source, message in [
        (weights, Span(0x10F, 0x110), r"w.bin \(0x00000100 to 0x0000010F\) overlaps the input"),
        (Ram(address=0, size=0x201), None, "overlaps the bus"),
        (Ram(address=0, size=15, file=file), None, "w.bin: its 16 bytes do not fit"),
        (Ram(address=0, file=tmp_path / "none"), None, "none: No such file"),
        (Ram(address=2**32 - 1, size=2), None, "do not fit in 32 bits"),
    ]:
        with pytest.raises(FirstbyteError, match=message):
            memory_map([ram], bus, source)
