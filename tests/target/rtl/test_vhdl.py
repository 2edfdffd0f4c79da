"""Neither a pass nor an accusation may rest on GHDL's translation."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import firstbyte
from firstbyte.target import registry
from firstbyte.target.adapters.rtl import vhdl

pytestmark = pytest.mark.skipif(not shutil.which("ghdl"), reason="GHDL is not installed")

MODEL = firstbyte.Builder().input((16,)).reshape("copy", (16,)).build()
INPUTS = np.array([range(16), range(-16, 0)], np.int8)
CLOCKED = 'for (int i = 0; i < 16; i++) { fb_set("a", in[i]); fb_clock(); out[i] = fb_get("y"); }'
# Right only if the design forgets.
ADDING = CLOCKED.replace("out[i] =", "out[i] +=")
# Only from the second input on does it ask the design to remember.
HOLDING = """
    if (in[0]) for (int i = 0; i < 16; i++) {
        fb_set("a", in[i]); fb_clock(); fb_set("a", 0); out[i] = fb_get("y");
    }
"""
slow = pytest.mark.slow


def table(way, more=""):
    return f"""
        ram = [{{ address = 0x40000000, size = 0x10000000 }}]  # where GHDL likes to put its code
        [targets.mine.design]
        sources = ["hdl/*.vhd"]
        top = "ECHO"
        library = "mine"
        standard = 93
        generics = {{ WAY = "{way}" }}
        {more}
    """


def check(project, body, way, more=""):
    result = firstbyte.check(MODEL, INPUTS, targets=["ref", project(body, table(way, more))])
    return result, " ".join(result.targets[1].remarks)


@pytest.fixture
def unmended(monkeypatch):
    """The translator's known faults stand for those that are not known yet."""
    monkeypatch.setattr(vhdl, "mend", lambda verilog: (verilog, []))


@pytest.mark.parametrize("way", ["stored", pytest.param("divided", marks=slow)])
def test_known_faults_of_the_translator_are_mended(project, way):
    result, remarks = check(project, HOLDING, way)
    assert result
    assert "which was mended" in remarks
    assert "GHDL's simulator" not in remarks


def test_a_design_is_not_blamed_for_its_translation(project, unmended):
    result, _ = check(project, HOLDING, "stored", "replay_cycles = 32")
    assert result


def test_a_run_carries_on_in_the_simulator(project, unmended):
    codes = firstbyte.run(MODEL, INPUTS, target=project(HOLDING, table("stored")))["copy"]
    assert codes.tolist() == INPUTS.tolist()


@slow
def test_a_mistranslation_gives_no_false_pass(project, unmended):
    result, _ = check(project, ADDING, "stored", 'power_up = "zero"')
    assert result.verdict == "diverged"


@slow
def test_a_missing_function_is_an_error_and_no_finding(project):
    with pytest.raises(firstbyte.FirstbyteError, match=r"^mine cannot be built(?s:.*)uart_send"):
        check(project, "void uart_send(void); uart_send();", "plain")


@slow
def test_a_logical_shift_gives_no_false_pass_even_unreplayed(project):
    result, _ = check(project, CLOCKED, "shifted", "replay_cycles = 0")
    assert (result.pairs[0].first.input_number, result.pairs[0].first.offset) == (1, 0)


@slow
@pytest.mark.parametrize(("cycles", "partly"), [(40, True), (1000, False)])
def test_a_pass_says_if_some_cycles_were_not_replayed(project, cycles, partly):
    result, remarks = check(project, CLOCKED, "plain", f"replay_cycles = {cycles}")
    assert result
    assert ("replayed the first 40 cycles" in remarks) == partly


def test_what_cannot_be_synthesized_runs_in_the_simulator(project):
    result, remarks = check(project, CLOCKED, "behavioural")
    assert result
    assert "has no Verilog translation" in remarks


@slow
def test_a_waveform_has_the_names_of_the_vhdl(project, tmp_path):
    target = project(CLOCKED, table("plain")).with_waveform(tmp_path / "w.vcd")
    assert firstbyte.check(MODEL, INPUTS, targets=["ref", target])
    waves = (tmp_path / "w.vcd").read_text()
    assert "slot[1:0]" in waves
    assert "b11111111" in waves  # the last byte


@slow
def test_a_waveform_is_bounded(project, tmp_path):
    target = project("for (;;) fb_clock();", table("plain")).with_waveform(tmp_path / "w.vcd")
    with pytest.raises(firstbyte.FirstbyteError, match="waveform ends at cycle 20,000"):
        firstbyte.run(MODEL, INPUTS, target=target)


@slow
def test_a_fault_planted_in_the_example_is_named_by_layer_and_byte(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[3] / "examples/vhdl-tile", tmp_path / "tile")
    subprocess.run([sys.executable, folder / "export.py"], check=True)
    # Column 5 of a tile of one row, which only the dense layers have, gains 2**24.
    source, line = folder / "hdl/tile_accelerator.vhd", "sums(row) <= total;"
    fault = "if last_row = 0 and fresh = '1' then total(5) := total(5) + 2 ** 24; end if;"
    source.write_text(source.read_text().replace(line, fault + line))

    result = firstbyte.check(
        "fashion_cnn", targets=["ref", registry.find("fpga", folder)], random=1
    )
    first = result.pairs[0].first
    assert (result.suspects, first.layer, first.offset, first.b) == (["fpga"], "dense1", 5, 127)
