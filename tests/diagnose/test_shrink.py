"""Shrinking the failures of a check, and the cases that it saves."""

import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import firstbyte
from faulty import dropped_tail, port, rounding
from firstbyte import strategies
from firstbyte.diagnose import saved, shrink
from firstbyte.diagnose.fuzz.source import Source
from firstbyte.model.layers import OPERATORS
from firstbyte.reference import find_arithmetic, prepare
from networks import tiny


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shrink, "BUDGET", (400, 600))  # a busy machine must not change a result


def smallest(model, target, inputs=None, **options):
    shrunk = firstbyte.check(model, inputs, targets=target, **options).pairs[0].shrunk
    return shrunk, saved.read(Path(shrunk.path)).case


def flipping(op):
    return port(lambda layer, _, codes: codes ^ 1 if layer.op == op else None)


def test_a_rounding_fault_in_a_real_model_is_one_product_with_the_same_bytes():
    result = firstbyte.check("fashion_cnn", targets=rounding("no-rounding"), random=1)
    first, shrunk = result.pairs[0].first, result.pairs[0].shrunk
    assert (shrunk.path, shrunk.macs) == ("reports/port-conv1", 1)
    codes = [np.fromfile(f"{shrunk.path}/{stem}.bin", np.int8) for stem in ("expected", "actual")]
    assert np.ravel(codes).tolist() == [first.a, first.b]


def test_a_fault_of_shape_keeps_the_least_shape_that_shows_it():
    source = Source(strategies.cases(operators=["conv"], max_layers=1))
    drawn = (source.draw(str(seed)) for seed in range(100))
    model, inputs = next(case for case in drawn if len(case.model.layers[0].bias) == 33)
    _, case = smallest(model, port(dropped_tail), inputs)
    assert case.model.layers[0].weights.shape == (9, 1, 1, 1)


def test_padding_with_zero_keeps_a_tap_in_the_padding():
    def pads_with_zero(layer, inputs, _):
        if layer.op == "conv":
            (source,), window = layer.inputs, layer.window
            padded = np.pad(inputs[0], [(0, 0), *window.padding, (0, 0)])
            bare = replace(window, padding=((0, 0), (0, 0)))
            twin = replace(layer, inputs=(replace(source, shape=padded.shape[1:]),), window=bare)
            return prepare(twin, find_arithmetic("float32"))(padded)
        return None

    shrunk, case = smallest("fashion_cnn", port(pads_with_zero), random=1)
    (layer,) = case.model.layers
    assert (shrunk.macs, np.sum(layer.window.padding), np.count_nonzero(layer.weights)) == (2, 1, 1)


@pytest.mark.parametrize("op", OPERATORS)
def test_every_operator_shrinks(op):
    source = Source(strategies.cases(operators=[op], max_layers=1))
    model, inputs = max(map(source.draw, "0123"), key=lambda case: case.model.nbytes)
    _, case = smallest(model, flipping(op), inputs)
    assert case.size == 1
    most = {"space_to_batch": 18, "batch_to_space": 18, "concat": 5}.get(op, 1)
    assert case.model.layers[0].output.size <= most


def test_it_stays_the_same_kind_of_failure():
    def crashes_when_small(layer, _, codes):
        if layer.op == "conv" and codes.size < 4:
            raise firstbyte.TargetFailure("too small")
        return codes ^ 1

    shrunk, case = smallest(tiny(), port(crashes_when_small), random=2)
    assert case.model.layers[0].output.size == 4
    assert "failed" not in shrunk.summary


def test_a_crash_is_cut_to_its_layer(monkeypatch):
    monkeypatch.setattr(shrink, "BUDGET", (1, 600))  # each attempt costs a new process

    def aborts(layer, *_):
        if layer.op == "max_pool":
            os.abort()

    shrunk, case = smallest(tiny(), port(aborts, foreign=True), random=1)
    assert [layer.name for layer in case.model.layers] == ["pool"]
    assert "port crashed" in shrunk.summary


@pytest.mark.slow
def test_a_fault_that_needs_the_input_before_keeps_that_and_recurs_in_a_new_process():
    calls = []

    def stale(layer, _, codes):
        calls.append(layer.op)
        return codes ^ 1 if layer.op == "dense" and calls.count("dense") > 1 else None

    shrunk, case = smallest(tiny(), port(stale, foreign=True), random=3)
    assert case.size == 2
    assert not firstbyte.replay(shrunk.path, port(stale, foreign=True))


def test_a_fixed_model_keeps_its_layers_and_gets_a_plainer_input():
    def on_a_bright_corner(layer, inputs, codes):
        return codes ^ 1 if layer.op == "conv" and inputs[0].flat[5] > 100 else None

    target = port(on_a_bright_corner, fixed_model=True)
    shrunk, case = smallest(tiny(), target, random=32)
    assert len(case.model.layers) == 3
    assert np.flatnonzero(case.inputs["input"] != -3).tolist() == [5]
    assert not firstbyte.replay(shrunk.path, target)

    shrunk, _ = smallest(tiny(), flipping("conv"), random=1)
    with pytest.raises(firstbyte.FirstbyteError, match="port runs only its own"):
        firstbyte.replay(shrunk.path, target)


def test_a_dump_gives_a_case_of_its_one_input():
    firstbyte.golden(tiny(), "board", random=3, target=flipping("max_pool"))
    shrunk, case = smallest(tiny(), "dump:board")
    assert (case.size, Path(shrunk.path).name) == (1, "dump_board-pool")
    assert firstbyte.replay(shrunk.path).pairs[0].first.input == "random_000"


def test_a_spent_budget_still_saves_a_case(monkeypatch):
    monkeypatch.setattr(shrink, "BUDGET", (1, 600))
    shrunk, case = smallest(tiny(), flipping("conv"), random=2)
    assert case.model.layers[0].macs == tiny().layers[0].macs
    assert shrunk.summary.endswith("shrinking was cut short")


def test_only_an_earlier_case_is_overwritten():
    def path():
        return smallest(tiny(), flipping("conv"), random=1)[0].path

    assert path() == path() == "reports/port-conv"
    Path("reports/port-conv/notes.txt").write_text("mine")
    assert path() == path() == "reports/port-conv-2"
    assert Path("reports/port-conv/notes.txt").read_text() == "mine"


def test_a_folder_that_cannot_be_written_does_not_hide_the_finding():
    Path("reports").touch()
    result = firstbyte.check(tiny(), targets=flipping("conv"), random=1)
    assert (result.suspects, result.pairs[0].shrunk.path) == (["port"], None)
    assert "it could not be saved: reports" in firstbyte.to_text(result)


@pytest.mark.parametrize("op", ["conv", "add", "neurons", "slice"])
def test_the_header_compiles_and_holds_the_bytes(op):
    model, inputs = Source(strategies.cases(operators=[op], max_layers=1)).draw("")
    shrunk, _ = smallest(model, flipping(op), inputs)
    Path("main.c").write_text(
        f'#include "{shrunk.path}/case.h"\nconst float scale = CASE_OUTPUT_SCALE;\n'
        "int main(void) { return (case_expected[0] ^ case_actual[0]) != 1; }"
    )
    subprocess.run(["cc", "-std=c99", "-pedantic-errors", "main.c"], check=True)
    subprocess.run(["./a.out"], check=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"layer": "other"}, "no layer 'other'"),
        ({"inputs": ["img_000", "more"]}, "do not hold the inputs"),
        ({"layers": ["other"]}, "port-conv: There is no layer 'other'"),
        ({"layers": []}, r"case\.json: Expected `array` of length >= 1"),
        ({"arithmetic": "other"}, "port-conv: There is no arithmetic 'other'"),
        ({"seed": -1}, r"case\.json: Expected `int` >= 0"),
        ({"seed": "1"}, r"case\.json: Expected `int`"),
        ({"target": "script:evil.py"}, "if you trust script:evil.py"),
        ({"arithmetic": "no-rounding"}, "no longer gives these bytes"),
    ],
)
def test_a_changed_case_is_refused(changes, message):
    shrunk, _ = smallest(tiny(), rounding("no-rounding"), random=1)
    manifest = Path(shrunk.path, "case.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))
    with pytest.raises(firstbyte.FirstbyteError, match=message):
        firstbyte.replay(shrunk.path)


@pytest.mark.slow
def test_a_simulated_target_leaves_a_waveform_of_the_case():
    result = firstbyte.check(tiny(), targets="ref@no-rounding,rtl@tflm", random=1)
    shrunk = result.pairs[0].shrunk
    waveform = Path(shrunk.path, "waveform.vcd").read_text()
    assert shrunk.macs == 1
    assert 20 < waveform.count("\n#") < 5000


@pytest.mark.slow
def test_a_hang_is_cut_to_its_layer():
    def spins(layer, *_):
        if layer.op == "max_pool":
            time.sleep(600)

    shrunk, case = smallest(tiny(), port(spins, foreign=True), random=1, timeout=1)
    assert [layer.name for layer in case.model.layers] == ["pool"]
    assert "port hung" in shrunk.summary


def test_a_case_between_two_arithmetics_keeps_both():
    found = firstbyte.check(tiny(), targets="ref@no-rounding,ref")
    assert firstbyte.replay(found.pairs[0].shrunk.path).verdict == "diverged"
