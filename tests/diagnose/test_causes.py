"""Known faults are named, on targets that can be run and on dumps."""

import numpy as np
import pytest

import firstbyte
from corpus import corpus
from dense_port import check, ids, network, port
from firstbyte.diagnose.causes import faults


@pytest.mark.parametrize("fixed_model", [False, True])
@pytest.mark.parametrize(
    ("cause", "fault"),
    [
        ("truncation", {"whole": np.trunc}),
        ("zero-point-ignored", {"centre": lambda x, _: x}),
        ("zero-point-added", {"centre": np.add}),
        ("bias-missing", {"bias": 0}),
        ("bias-doubled", {"bias": 2}),
        ("output-wraps", {"store": lambda v, low, _: np.maximum(v, low)}),
        ("relu-at-zero", {"store": lambda v, _, high: v.clip(0, high)}),
    ],
)
def test_a_fault_gets_its_cause_and_no_other(cause, fault, fixed_model):
    result = check(network("conv1"), port(fixed_model, **fault))
    assert ids(result) == [cause]
    assert "(reproduces all 768 bytes of conv1)" in firstbyte.to_text(result)


def test_a_last_layer_dump_is_explained_by_the_whole_model(tmp_path):
    firstbyte.golden("fashion_cnn", tmp_path / "v0", arithmetic="ztaq-v0", random=9)
    result = check("fashion_cnn", f"dump:{tmp_path / 'v0'}", layers="logits")
    assert "ztaq-v0-arithmetic" in ids(result)

    model = network("conv2", "dense1")
    firstbyte.golden(model, tmp_path / "board", target=port(bias=0))
    assert ids(check(model, f"dump:{tmp_path / 'board'}", layers="dense1")) == ["bias-missing"]


def test_users_add_their_own(monkeypatch):
    monkeypatch.setattr(faults, "_added", [])
    model, target = network("conv2"), port(bias=3)
    assert not ids(check(model, target))

    def thrice(scene):
        return scene.run(bias=3 * scene.layer.bias)

    firstbyte.register(
        firstbyte.Fault("thrice", "adds the bias thrice", "Once.", ["dense"], thrice)
    )
    assert ids(check(model, target)) == ["thrice"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "runtime", "cause"),
    [
        ("ad01_int8", "litert", "float64"),
        ("ad01_int8", "litert-opt", "ties-up"),
        ("ad01_int8", "xnnpack", "float-requantization"),
        ("kws_ref_model", "xnnpack", "float-requantization"),
        ("pretrainedResnet_quant", "litert", "float64"),
        ("pretrainedResnet_quant", "litert-opt", "ties-up"),
        ("pretrainedResnet_quant", "xnnpack", "float-requantization"),
        ("vww_96_int8", "xnnpack", "float-requantization"),
    ],
)
def test_the_real_runtimes_differences_get_their_true_causes(name, runtime, cause):
    result = check(corpus(f"models/published/{name}.tflite"), runtime, random=20)
    assert ids(result) == [cause]
    assert runtime in result.pairs[0].causes[0].finding


def test_a_replay_that_raises_hides_no_divergence(monkeypatch, caplog):
    broken = firstbyte.Fault("broken", "", "", ["dense"], lambda scene: 1 / 0)
    monkeypatch.setattr(faults, "_added", [broken])
    assert ids(check(network("conv2"), port(bias=0))) == ["bias-missing"]
    assert "The fault broken could not be replayed: ZeroDivisionError" in caplog.text


def test_isolated_layers_are_explained():
    (pair,) = check(network("conv1", "conv2"), port(bias=2), isolate=True).pairs
    assert {each.layer: each.id for each in pair.causes} == dict.fromkeys(
        ["conv1", "conv2"], "bias-doubled"
    )
