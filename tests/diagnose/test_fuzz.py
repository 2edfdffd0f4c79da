"""Fuzzing, against ports with known faults."""

import json
import subprocess
import sys

import pytest
from hypothesis import strategies as st
from hypothesis.database import InMemoryExampleDatabase

import firstbyte
from faulty import dropped_tail, port, rounding
from firstbyte.cli import main
from firstbyte.diagnose import shrink
from firstbyte.reference.rounding import FloatingPoint, add_half_and_truncate
from networks import tiny

FLOAT64_PRODUCT = FloatingPoint("float64", add_half_and_truncate, precision="float32")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shrink, "BUDGET", (400, 600))  # a busy machine must not change a result
    monkeypatch.setattr(shrink, "HEAD_START", (5, 600))


@pytest.mark.parametrize(
    ("arithmetic", "rule"),
    [
        ("float32", "float32-even"),
        ("float32", FLOAT64_PRODUCT),
        ("tflm", "double-mixed"),
        ("tflm", "double-float32"),
        ("tflm", "double-up"),
        ("tflm", "ztaq"),
    ],
)
def test_a_rare_rounding_fault_is_found_at_once_and_shrinks_to_one_product(arithmetic, rule):
    result = firstbyte.fuzz(rounding(rule), networks=48, arithmetic=arithmetic)
    (pair,) = result.pairs
    assert (result.verdict, result.suspects, pair.shrunk.macs) == ("diverged", ["port"], 1)
    again = firstbyte.replay(pair.shrunk.path, rounding(rule))
    assert (again.pairs[0].first, again.pairs[0].causes) == (pair.first, pair.causes)
    assert firstbyte.replay(pair.shrunk.path, port())


def test_a_clean_run_says_what_it_tried_and_leaves_nothing_behind(tmp_path):
    target = port(operators=("dense", "add"), arithmetics=("tflm", "single"))
    result = firstbyte.fuzz(target, networks=40)
    assert result
    assert result.fuzzing.arithmetics == {"tflm": 24, "single": 16}
    assert list(result.fuzzing.operators) == ["dense", "add"]
    assert result.fuzzing.left_out[0].startswith("operators not in port: conv, depthwise")
    assert [layer.layer for layer in result.pairs[0].layers] == ["dense", "add", "class"]
    assert list(tmp_path.iterdir()) == []


def test_a_seed_fixes_the_networks():
    first, again, other = (firstbyte.fuzz(port(), networks=16, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.pairs != other.pairs


def test_a_fixed_model_target_gets_inputs_for_its_suite_or_is_no_pass(tmp_path):
    targets = ["ref", port(name="any"), port(name="mine", fixed_model=True)]
    result = firstbyte.fuzz(targets, networks=1)
    assert result.verdict == "incomplete"
    assert "mine runs only its own model" in result.fuzzing.left_out[0]
    assert firstbyte.fuzz(targets, networks=1, model=tiny())

    firstbyte.save(tiny(), "tiny.npz")
    (tmp_path / "firstbyte.toml").write_text('[suites.a]\nmodel = "tiny.npz"\ntargets = ["mine"]')
    result = firstbyte.fuzz(targets, networks=1)
    assert result
    assert {pair.b for pair in result.pairs} == {"any", "mine"}


def test_a_target_with_a_family_of_its_own_runs_that():
    target = port()
    target.networks = lambda: st.just(tiny())
    assert firstbyte.fuzz(target, networks=2).fuzzing.operators == dict.fromkeys(
        ["conv", "dense", "max_pool"], 2
    )


def test_networks_that_a_target_refuses_are_left_out_and_all_of_them_is_an_error():
    def accepting(most):
        def accept(model):
            if len(model.inputs) > most:
                raise firstbyte.FirstbyteError("it has too many inputs.")

        return port(accept=accept)

    result = firstbyte.fuzz(accepting(1), networks=16)
    assert result
    assert result.fuzzing.left_out == ["networks that a target does not accept"]
    with pytest.raises(firstbyte.FirstbyteError, match="too many inputs"):
        firstbyte.fuzz(accepting(0), networks=1)


def test_a_database_brings_a_failure_back_first_until_it_is_fixed():
    options = {"database": InMemoryExampleDatabase(), "operators": "conv", "networks": 16}
    found = firstbyte.fuzz(port(dropped_tail), seed=5, **options)
    assert firstbyte.fuzz(port(dropped_tail), seed=6, **options).seed == found.seed == 5
    assert firstbyte.fuzz(port(), seed=6, **options)
    assert firstbyte.fuzz(port(dropped_tail), seed=6, **options).seed == 6


def test_the_commands_write_json_and_exit_as_a_check_does(tmp_path, capsys):
    assert main(["fuzz", "--targets", "ref@tflm,ref@single", "--json", "out.json"]) == 1
    shrunk = json.loads((tmp_path / "out.json").read_text())["pairs"][0]["shrunk"]
    assert f"firstbyte replay {shrunk['path']}" in capsys.readouterr().out
    assert main(["replay", shrunk["path"]]) == 1
    assert main(["replay", shrunk["path"], "--targets", "ref,ref@tflm"]) == 0
    assert main(["fuzz", "--seconds", "0"]) == main(["replay", "nowhere"]) == 2


def test_a_check_does_not_import_hypothesis():
    script = (
        "import sys; from firstbyte.cli import main; main(['check', 'mnist_cnn', '--random=1']); "
        "sys.exit('hypothesis' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "agree" in done.stdout) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["litert", "litert-opt", "xnnpack", "tflm"])
def test_a_runtime_agrees_with_the_reference_under_its_own_arithmetic(runtime):
    pytest.importorskip("tflite_micro" if runtime == "tflm" else "ai_edge_litert")
    result = firstbyte.fuzz(runtime, networks=32)
    assert result, firstbyte.to_text(result)
    assert result.fuzzing.arithmetics == {runtime: 32}


def test_a_finding_stands_though_another_target_declines_its_smallest_case():
    faulty = port(lambda layer, _, codes: codes ^ 1 if layer.op == "max_pool" else None)
    partial = port(name="partial", operators=["conv", "dense"])
    assert firstbyte.fuzz(["ref", faulty, partial], networks=1, model=tiny()).suspects == ["port"]


def test_a_target_is_not_compared_with_itself_under_the_same_arithmetic():
    assert firstbyte.fuzz("ref,ref@ztaq", networks=16, operators="dense").verdict == "diverged"
