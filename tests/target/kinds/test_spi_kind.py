"""A user's own engine: their RTL, or a board behind a function."""

import shutil
from pathlib import Path

import pytest

from firstbyte.cli import main

EXAMPLE = Path(__file__).parents[3] / "examples" / "spi"

# A board that is the behavioural model, and whose runs end at once.
BOARD = """
from firstbyte.spi.behaviour import State
from firstbyte.spi.build import Build

states = [State(Build(parallel=4, n_neurons=32)).after_hardware_reset()]

def transfer(mosi):
    *_, (miso, states[0]) = states[0].later()[-1].answers(mosi)
    return [0xA5 if byte is None else byte for byte in miso]

def reset():
    states[0] = states[0].after_hardware_reset()
"""
BOARD_TABLE = """
[targets.board]
kind = "spi"
transfer = "board.py:transfer"
build = { PARALLEL = 4, N_NEURONS = 32 }
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "my éngine"))
    Path("board.py").write_text(BOARD)
    Path("firstbyte.toml").write_text(Path("firstbyte.toml").read_text() + BOARD_TABLE)

    def run(command, status, file="firstbyte.toml", old="", new=""):
        assert old in Path(file).read_text()
        Path(file).write_text(Path(file).read_text().replace(old, new))
        returned, printed = main(command.split()), "".join(capsys.readouterr())
        assert returned == status, printed
        return " ".join(printed.split())

    return run


CHECK_BOARD = "check alarm.netasm --targets board --random 3"
CHECK_RTL = "check gestures.netasm --targets tiny --random 2"


def test_a_board_is_checked_through_its_transfer_function(run):
    assert "ref and board agree on 2 layers × 3 inputs" in run(CHECK_BOARD, 0)


@pytest.mark.parametrize("reset", ["", 'reset = "reset"'])
def test_a_board_conforms_with_or_without_a_reset_line(run, reset):
    table = "[targets.board]"
    assert "keeps to" in run("conform board --sequences 10", 0, old=table, new=f"{table}\n{reset}")


def test_a_board_that_errs_once_is_reported_as_unsteady(run):
    once = "    if mosi[0] == 0x21 and len(mosi) == 2 and states[0].run and ONCE:\n"
    once = f"ONCE = [[0, 0x80]]\ndef transfer(mosi):\n{once}        return ONCE.pop()\n"
    printed = run("conform board", 1, "board.py", "def transfer(mosi):\n", once)
    assert "response byte 0 is 80" in printed
    assert "It went right when sent again" in printed


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("board.py", "in miso]", "in miso[1:]]", "was given 12 bytes and must return as many"),
        ("board.py", "return [0xA5", "return 1 / 0 + [0xA5", "board.py: ZeroDivisionError"),
        ("board.py", "0xA5 if byte is None else byte", "255", "Check the pins"),
        ("board.py", "def transfer", "def other", "it has no function 'transfer'"),
        (
            "firstbyte.toml",
            "PARALLEL = 4, ",
            "",
            "READ_CONFIG says PARALLEL = 4, but its `build` has PARALLEL = 8",
        ),
        ("firstbyte.toml", 'transfer = "board.py:transfer"', "", "give either `design`"),
    ],
)
def test_a_board_that_is_set_up_wrongly_is_not_accused(run, file, old, new, message):
    assert message in run("conform board", 2, file, old, new)


def test_a_wrong_pin_is_named(run):
    printed = run(CHECK_RTL, 2, old='"sck"', new='"clock"')
    assert "There is no port 'clock', for pins.sclk. The design has: sys_clk, " in printed


@pytest.mark.slow
def test_a_clock_too_fast_for_the_ram_is_named_as_the_cause(run):
    printed = run(CHECK_RTL, 1, old="ram_high = 6", new="ram_high = 2")
    assert "right when every count in `timing` is 4 times as long" in printed


@pytest.mark.slow
def test_a_memory_model_may_object_until_reset_ends(run):
    guard = "always @(posedge sys_clk) if (!sys_rst_n) $fatal;\nendmodule"
    assert "agree" in run(CHECK_RTL, 0, "rtl/sim_board.v", "endmodule", guard)


@pytest.mark.slow
def test_a_memory_model_sees_time_pass_and_can_stop_the_run(run):
    guard = 'always @(posedge sys_clk) if ($time > 50_000) $fatal(1, "too late");\nendmodule'
    Path("rtl/tiny_nn.v").write_text("`timescale 1ns/1ps\n" + Path("rtl/tiny_nn.v").read_text())
    printed = run(CHECK_RTL, 1, "rtl/sim_board.v", "endmodule", guard)
    assert "the design stopped the simulation" in printed
    assert "too late" in printed
