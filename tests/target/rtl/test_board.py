"""Firmware on a Verilog scratchpad, for a model that only copies its input."""

import platform
import shutil

import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError

MODEL = firstbyte.Builder().input((16,)).reshape("copy", (16,)).build()
INPUT = np.arange(-8, 8, dtype=np.int8)[None] * 9
DESIGN = """
[targets.mine.design]
sources = ["hdl/*.sv"]
top = "scratchpad"
include = ["hdl/include"]
defines = { HALF_MARK = 3 }
parameters = { ROM = "rom.hex", TOP = "8'h7E" }
constants = { strap = 0x55 }
timeout_cycles = 1000
"""
BUSES = {
    "classic": 'protocol = "wishbone"\nprefix = "wbs_"',
    "pipelined": 'protocol = "wishbone"\nprefix = "pipe"\naddresses = "byte"\n'
    'ports = { ack = "o_pipe_answered" }',
    "apb": 'protocol = "apb"',
    "axi": 'protocol = "AXI4-Lite"',
}
EVERY_WIDTH = """
    AT(uint32_t, 0x90000000) = in[0] | in[1] << 8 | in[2] << 16 | (uint32_t)in[3] << 24;
    AT(uint16_t, 0x90000006) = in[6] | in[7] << 8;
    AT(uint8_t, 0x90000005) = in[5];
    AT(uint8_t, 0x90000004) = in[4];
    memcpy((void *)0x90000009, in + 9, 7);
    memset((void *)0x90000008, in[8], 1);
    /* 0x90000080 is the same RAM, so only the design can know what it holds. */
    memcpy(out, (void *)0x90000080, 13);
    out[13] = AT(const uint8_t, 0x9000008D);
    const uint16_t last = AT(uint16_t, 0x9000008E);
    memcpy(out + 14, &last, 2);
"""
slow = pytest.mark.slow


def table(bus="apb", top="", more=""):
    return (
        f"{top}{DESIGN}[targets.mine.bus]\naddress = 0x90000000\nsize = 256\n{BUSES[bus]}\n{more}"
    )


def run(target):
    return firstbyte.run(MODEL, INPUT, target=target)["copy"][0].tobytes()


@pytest.mark.parametrize("bus", BUSES)
def test_accesses_of_every_width_cross_each_bus(project, bus):
    assert run(project(EVERY_WIDTH, table(bus, more="idle_cycles = 0"))) == INPUT.tobytes()


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=slow)])
def test_bit_fields_structs_and_barriers_work_as_on_a_cpu(project, monkeypatch, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    monkeypatch.setenv("CC", compiler)
    body = """
        struct fields { uint32_t low : 4, middle : 8, high : 20; };
        struct block { uint8_t bytes[12]; };
        WORD(32) = 0x12345678;
        __sync_synchronize();
        AT(struct fields, 0x90000000).middle = 0xAB;
        AT(struct block, 0x90000004) = *(const struct block *)in;
        WORD(1) ^= 0xFF;
        *(struct block *)(out + 4) = AT(struct block, 0x90000084);
        *(uint32_t *)out = WORD(32);
    """
    expected = bytes.fromhex("b85a3412") + bytes(~INPUT[0, :1]) + bytes(INPUT[0, 1:12])
    assert run(project(body, table())) == expected


@pytest.mark.skipif(platform.machine() != "x86_64", reason="CSRs are read on x86-64 alone")
@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=slow)])
def test_a_drivers_inline_assembly_needs_no_edit(project, monkeypatch, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    monkeypatch.setenv("CC", compiler)
    body = r"""
        uint32_t start, high;
        uint64_t now;
        __asm__ volatile("rdcycle %0" : "=r"(start));
        WORD(0) = in[0];
        __asm__ volatile("fence iorw, iorw\n fence.i\n dsb 0xF\n nop" ::: "memory");
        __asm__ volatile("csrs mie, %0" :: "r"(8));
        do __asm__ volatile("csrr %0, %1" : "=r"(now) : "i"(0xB00)); while (now - start < 99);
        __asm__ volatile("csrr %0, mcycleh" : "=r"(high));
        out[0] = WORD(32) + high;
    """
    assert run(project(body, table())) == INPUT.tobytes()


def test_settings_reach_the_design_and_files_reach_memory(project):
    (project.folder / "my weights.bin").write_bytes(b"abcd")
    memory = """
        ram = [{ address = 0x40000002, file = "my weights.bin" },
               { address = 0x40000000, size = 8 }]
        input_address = 0x20000001
    """
    body = """
        *(uint32_t *)out = WORD(19);
        memcpy(out + 4, (void *)0x40000000, 8);
        memcpy(out + 12, (void *)0x20000001, 4);
    """
    expected = bytes.fromhex("a155067e") + b"\0\0abcd\0\0" + INPUT.tobytes()[:4]
    assert run(project(body, table(top=memory))) == expected


def test_a_result_has_cycles_and_warnings_and_a_waveform_is_written(project, tmp_path):
    target = project("AT(long, 0x90000000) = 1;", table(more="idle_cycles = 7"))
    result = firstbyte.check(
        MODEL, INPUT, targets=["ref", target.with_waveform(tmp_path / "w.vcd")]
    )
    assert result
    assert result.targets[1].cycles == {"copy": 2 * (7 + 4)}
    assert "its inputs spare, " in result.targets[1].remarks[0]
    assert "64-bit bus accesses" in result.targets[1].remarks[1]
    waves = (tmp_path / "w.vcd").read_text()
    assert "PENABLE" in waves
    assert "#108\n" in waves  # the last half of 16 + 16 + 22 cycles


def test_a_test_bench_drives_wide_ports(project):
    body = 'fb_set_bytes("wide_i", in, 12); fb_get_bytes("wide_o", out, 16);'
    assert run(project(body, DESIGN)) == bytes(~INPUT[0, :12]) + bytes(4)


@pytest.mark.parametrize(
    ("bus", "body", "finding"),
    [
        ("classic", "WORD(16) = 1;", "never answered a write to 0x90000040 at cycle 34, in 1,000"),
        ("axi", "WORD(17);", "answered with an error to a read of 0x90000044 at cycle 34"),
        ("apb", "while (!WORD(18));", "polls without end: a read of 0x90000048 .* 0x00000000"),
        ("apb", "WORD(64) = 1;", "writes to 0x90000100 at cycle 32, which is neither in"),
        *(
            pytest.param(*case, marks=slow)
            for case in [
                *((bus, "WORD(16);", "never answered a read of 0x90000040") for bus in BUSES),
                *((bus, "WORD(17) = 1;", "error to a write to 0x90000044") for bus in BUSES),
                ("apb", "for (int i = 0;; i++) WORD(0) = i;", "polls without end: a write"),
                ("apb", "WORD(21);", "the design stopped the simulation at cycle 34"),
                ("apb", 'while (!fb_get("PSLVERR")) fb_clock();', "bench is still waiting"),
                ("apb", 'fb_get("rdy");', "no port 'rdy'. Choose from: clk_i, rst_ni"),
            ]
        ),
    ],
)
def test_a_fault_is_named_with_its_address_and_cycle(project, bus, body, finding):
    with pytest.raises(FirstbyteError, match=finding):
        run(project(body, table(bus)))


@slow
@pytest.mark.parametrize(
    ("body", "causes"), [("out[3] += WORD(20) != 0;", ["unreset"]), ("out[3]++;", [])]
)
def test_a_cause_is_given_only_if_a_rerun_shows_it(project, body, causes):
    (pair,) = firstbyte.check(MODEL, INPUT, targets=["ref", project(body, table())]).pairs
    assert pair.first.offset == 3
    assert [cause.id for cause in pair.causes if cause.id in ("timing", "unreset")] == causes


@slow
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rom.hex", "gone.hex", "reads gone.hex, which is in none of"),
        ('include = ["hdl/include"]', "", "%Error: .*Cannot find include file: marks.svh"),
    ],
)
def test_a_design_that_cannot_start_is_an_error_and_no_finding(project, old, new, message):
    with pytest.raises(FirstbyteError, match=message):
        firstbyte.check(MODEL, INPUT, targets=["ref", project("", table().replace(old, new))])
