"""Every built-in target against the reference, where ports tend to break."""

import re
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firstbyte
from firstbyte_targets.js import PORT
from networks import ALL, PUBLISHED, staircase, tiny


@pytest.fixture(scope="module")
def agree(firstbyte_check):
    """On all five, or on those of --targets."""
    return partial(firstbyte_check, targets=ALL)


@settings(max_examples=10)
@given(data=st.data())
def test_a_generated_network_alone(agree, firstbyte_cases, data):
    """firstbyte.toml's `generated` runs many more, side by side."""
    agree(*data.draw(firstbyte_cases(ALL)))


@pytest.mark.parametrize("name", PUBLISHED)
def test_both_sides_of_every_step_at_the_published_scales(agree, name):
    *scales, zero_point, relu = PUBLISHED[name]
    ratio = scales[0] * scales[1] / scales[2]
    edges = np.round((np.arange(-256, 256) + 0.5) / ratio).astype(int)
    accumulators = (edges[:, None] + np.arange(-2, 3)).ravel()
    agree(staircase(*scales, accumulators, zero_point, relu), [0])


@pytest.mark.parametrize(
    "scales",
    [(1, 1, 4), (1e30, 1e8, 1), (1e-30, 1e-12, 1e-38), (1e-30, 1e-30, 1), (1, 0.49999997, 1)],
)
def test_ties_and_extreme_ratios(agree, scales):
    agree(staircase(*scales, [*range(-11, 12), 2**31 - 1, -(2**31)], zero_point=9), [0])


def test_deep_sums_that_cross_every_buffer_and_wrap(agree):
    builder, inputs = firstbyte.Builder(), {}
    for depth in 1023, 1024, 1025, 32_768, 32_769, 70_001:
        weights = np.array([[127], [-128], [-128]]).repeat(depth, axis=1)
        bias = (np.arange(3) - 255 * weights.sum(axis=1)).astype(np.int32)
        builder.input((depth,), scale=1, zero_point=-128, name=f"x{depth}")
        builder.dense(f"y{depth}", weights, bias, weight_scale=1, scale=1)
        inputs[f"x{depth}"] = np.full(depth, 127)
    model = builder.build()
    agree(model, inputs)
    assert {tuple(codes[0]) for codes in firstbyte.run(model, inputs).values()} == {(0, 1, 2)}


def test_a_16_bit_layer_is_declined_and_said_to_be():
    result = firstbyte.check(tiny("int16"), targets=ALL, random=2)
    assert result
    gaps = {
        (gap.target, gap.layer, gap.reason) for pair in result.pairs for gap in pair.not_compared
    }
    assert gaps == {(t, layer, "unsupported") for t in ALL[1:] for layer in ("logits", "class")}


def test_the_result_says_what_ran_in_hardware_and_for_how_long():
    result = firstbyte.check("fashion_cnn", targets=ALL, random=1)
    targets = {target.name: target for target in result.targets}
    on_the_array = ["conv1", "conv2", "dense1", "logits"]
    assert targets["rtl"].hardware_layers == list(targets["rtl"].cycles) == on_the_array
    assert 66_000 < sum(targets["rtl"].cycles.values()) <= 250_000
    assert (targets["driver"].hardware_layers, targets["driver"].cycles) == (on_the_array, {})
    assert targets["c"].hardware_layers == []


def test_the_js_port_needs_nothing_that_a_browser_lacks():
    text = "".join(module.read_text() for module in PORT.glob("*.mjs"))
    assert {source[:2] for source in re.findall(r'(?:from |import\()"(.*?)"', text)} == {"./"}
    assert not re.search(r"\b(process\.|Buffer\b|require\()", text)
