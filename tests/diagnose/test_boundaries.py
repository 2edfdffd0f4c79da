"""Aimed inputs, and the staircases behind them."""

import numpy as np
import pytest

import firstbyte
from dense_port import check, ids, network, port
from networks import edited, tiny


@pytest.mark.parametrize("fixed_model", [False, True])
@pytest.mark.parametrize(
    ("names", "cause", "fault"),
    [
        (["conv1"], "float64", {"real": np.float64}),
        (["conv2"], "ties-to-even", {"whole": np.rint}),
        (["conv1", "conv2"], "ties-to-even", {"whole": np.rint}),
        (["dense1"], "float64", {"real": np.float64}),
        (["logits"], "ties-to-even", {"whole": np.rint}),
    ],
)
def test_boundaries_expose_what_samples_miss(names, cause, fault, fixed_model):
    model, target = network(*names), port(fixed_model, **fault)
    assert check(model, target, random=10)
    result = check(model, target, random=10, boundaries=True)
    assert (result.suspects, result.pairs[0].first.layer) == (["mine"], names[-1])
    assert cause in ids(result) if fixed_model else ids(result) == [cause]


def test_boundaries_report_their_coverage_and_accuse_no_sound_target():
    result = firstbyte.check("fashion_cnn", targets="ref,c", random=1, boundaries=True)
    assert result
    assert [each.layer for each in result.boundaries] == ["conv1", "conv2", "dense1", "logits"]
    assert all(200 < 0.9 * each.steps < each.steps_hit <= 255 for each in result.boundaries)


def test_two_arithmetics_differ_exactly_where_versus_says():
    model = (
        firstbyte.Builder().input((1,), scale=1).dense("y", [[1]], weight_scale=1, scale=4).build()
    )
    codes = np.arange(-128, 128)
    a, b = (firstbyte.run(model, codes, arithmetic=name)["y"] for name in ("tflm", "single"))
    (layer,) = firstbyte.versus(model, "tflm", "single").layers
    assert (layer.differing, layer.of) == ((a != b).sum(), 256)
    assert layer.example == f"channel 0, accumulator -126: {a[2, 0]} and {b[2, 0]}"
    assert firstbyte.versus(model, "tflm", "ztaq").layers[0].differing == 0


def test_a_layer_that_goes_missing_on_aimed_inputs_is_no_pass():
    target = edited("x", lambda case, *_: not case.startswith("aimed"))
    assert check(tiny(), target, boundaries=True).verdict == "incomplete"
