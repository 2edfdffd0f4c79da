import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import firstbyte
from firstbyte import FirstbyteError, TargetFailure
from firstbyte.formats.inputs import from_seed
from firstbyte.target.tools import CC
from networks import edited, tiny


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_case_holds_the_input_each_layer_and_the_class(tmp_path):
    model = tiny("int16")
    assert firstbyte.golden(model, tmp_path / "new" / "out", random=1) == 1
    layers = firstbyte.run(model, random=1)
    assert files(tmp_path / "new" / "out" / "random_000") == {
        "input.bin": firstbyte.load_inputs(model, random=1)["input"].tobytes(),
        "conv.bin": layers["conv"].tobytes(),
        "pool.bin": layers["pool"].tobytes(),
        "logits.bin": layers["logits"].astype("<i2").tobytes(),
        "class.txt": f"{layers['logits'].argmax()}\n".encode(),
    }


def test_golden_files_are_replaced_only_when_asked(tmp_path):
    firstbyte.golden(tiny(), tmp_path, random=3)
    before = files(tmp_path)
    with pytest.raises(FirstbyteError, match="not empty"):
        firstbyte.golden(tiny(), tmp_path, random=1, seed=1)
    assert files(tmp_path) == before
    firstbyte.golden(tiny(), tmp_path, random=1, seed=1, overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["random_000"]


@pytest.mark.parametrize(
    "other", ["notes.txt", "random_000/notes.txt", "firmware/boot.bin", "random_000/trace.bin"]
)
def test_overwriting_deletes_nothing_but_golden_files(tmp_path, other):
    firstbyte.golden(tiny(), tmp_path, random=1)
    (tmp_path / other).parent.mkdir(exist_ok=True)
    (tmp_path / other).write_text("mine")
    before = files(tmp_path)
    with pytest.raises(FirstbyteError, match="overwriting would delete it"):
        firstbyte.golden(tiny(), tmp_path, random=1, overwrite=True)
    assert files(tmp_path) == before


def test_the_working_directory_can_be_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".gitkeep").touch()
    firstbyte.golden(tiny(), ".", random=2)
    assert firstbyte.check(tiny(), targets="dump:.").inputs == 2
    assert (tmp_path / ".gitkeep").exists()


def test_a_run_that_fails_leaves_the_old_files_and_nothing_else(tmp_path):
    def fail_late(case, layer, codes):
        if case == "random_070":
            raise TargetFailure("no more")

    firstbyte.golden(tiny(), tmp_path / "out", random=2)
    before = files(tmp_path)
    with pytest.raises(TargetFailure, match="x failed on random_070"):
        firstbyte.golden(
            tiny(), tmp_path / "out", target=edited("x", fail_late), random=80, overwrite=True
        )
    assert files(tmp_path) == before


def test_a_declined_layer_is_not_passed_off_as_the_targets(tmp_path):
    firstbyte.golden(tiny(), tmp_path, target=edited("x", operators=["conv", "dense"]), random=1)
    assert set(files(tmp_path / "random_000")) == {
        "input.bin",
        "conv.bin",
        "logits.bin",
        "class.txt",
    }


def test_a_missing_layer_is_an_error(tmp_path):
    with pytest.raises(FirstbyteError, match="x gave no pool for random_000"):
        firstbyte.golden(tiny(), tmp_path, target=edited("x", lambda _, layer, __: layer != "pool"))


def test_one_format_replaces_another(tmp_path):
    firstbyte.golden(tiny(), tmp_path, random=1, format="h")
    firstbyte.golden(tiny(), tmp_path, random=1, format="npy", overwrite=True)
    assert {Path(name).suffix for name in files(tmp_path)} == {".npy", ".txt"}


@pytest.mark.skipif(not shutil.which("iverilog"), reason="needs Icarus Verilog")
def test_hex_loads_in_icarus(tmp_path):
    firstbyte.golden(tiny("int16"), tmp_path / "out", random=1, format="hex")
    (tmp_path / "bench.v").write_text(
        """module bench; reg signed [15:0] m[0:3];
        initial begin
            $readmemh("out/random_000/logits.hex", m); $display(m[0],, m[1],, m[2],, m[3]);
        end endmodule"""
    )
    printed = subprocess.check_output("iverilog bench.v && vvp a.out", shell=True, cwd=tmp_path)
    assert [*map(int, printed.split())] == [*firstbyte.run(tiny("int16"), random=1)["logits"][0]]


def named(*names):
    return replace(from_seed(tiny(), len(names), 0), name=names.__getitem__)


def test_headers_compile_whatever_the_cases_are_called(tmp_path):
    firstbyte.golden(tiny(), tmp_path / "out", named("1 é", "a-b", "a.b", "it's"), format="h")
    (tmp_path / "main.c").write_text('#include "out/golden.h"\n#include "out/a-b/conv.h"\n')
    CC("-std=c99", "-pedantic-errors", "-fsyntax-only", tmp_path / "main.c")


@pytest.mark.parametrize("name", ["../up", "/tmp", "..", 'a"b'])
def test_no_name_writes_outside_the_folder_or_into_the_source(tmp_path, name):
    with pytest.raises(FirstbyteError, match="the input's name"):
        firstbyte.golden(tiny(), tmp_path / "out", named(name), format="h")
    assert not files(tmp_path)
