import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import firstbyte
import oracle
from firstbyte import strategies
from firstbyte.reference import ARITHMETICS, prepare
from networks import PUBLISHED, staircase


@settings(max_examples=60)
@given(
    case=strategies.cases(
        arithmetic="float32", operators=["conv", "depthwise", "dense", "max_pool"], max_layers=1
    ),
    wide=st.booleans(),
)
def test_every_byte_follows_the_specification(case, wide):
    (layer,), (codes,) = case.model.layers, case.inputs.values()
    assume(not getattr(layer, "integer", None) and layer.output.size < 2000)
    if wide:
        (source,), codes = layer.inputs, codes.astype(np.int16) * 100
        output = replace(layer.output, dtype="int16")
        layer = replace(
            layer, inputs=(replace(source, dtype="int16"),), output=output, clamp=(-30000, 30000)
        )
    expected = [oracle.run_layer(layer, each) for each in codes]
    np.testing.assert_array_equal(prepare(layer, ARITHMETICS["float32"])(codes), expected)


def steps(*arguments, **options):
    return firstbyte.run(staircase(*arguments, **options), [0])["steps"][0]


def test_ties_go_away_from_zero():
    assert steps(1, 1, 4, [-10, -6, -2, -1, 1, 2, 10]).tolist() == [-3, -2, -1, 0, 0, 1, 3]


def test_the_half_is_added_in_float32():
    assert steps(1, np.nextafter(np.float32(0.5), np.float32(0)), 1, [1, -1]).tolist() == [1, -1]


def test_values_past_every_range_saturate():
    assert steps(1e30, 1e8, 1, [2**31 - 1, -(2**31), 0], zero_point=3).tolist() == [127, -128, 3]


@pytest.mark.parametrize(
    ("name", "ties_to_even", "float64"),
    [("conv1", 0, 1), ("conv2", 1, 0), ("dense1", 2, 2), ("logits", 2, 2)],
)
def test_wrong_ports_differ_on_the_published_number_of_accumulators(name, ties_to_even, float64):
    *scales, zero_point, relu = PUBLISHED[name]
    accumulators = np.arange(-250_000, 250_000)
    codes = steps(*scales, accumulators, zero_point, relu)

    def differences(rounded):
        return np.count_nonzero(np.clip(rounded + zero_point, -128, 127) != codes)

    a, b, c = np.float32(scales)
    assert differences(np.round(accumulators.astype(np.float32) * (a * b / c))) == ties_to_even
    wide = accumulators * (float(a) * float(b) / float(c))
    assert differences(np.trunc(wide + np.copysign(0.5, wide))) == float64


@pytest.mark.parametrize("depth", [517, 1031, 1033, 1043, 5001, 140_001])
def test_sums_stay_exact_on_both_sides_of_float32s_reach(depth):
    """128 × 127 × 1032 is just under 2**24, and the last depth wraps at 32 bits."""
    bias = (7 - 255 * 127 * depth + 2**31) % 2**32 - 2**31
    model = (
        firstbyte.Builder()
        .input((depth,), scale=1, zero_point=-128)
        .dense("sum", np.full((1, depth), 127), [bias], weight_scale=1, scale=1)
        .build()
    )
    assert firstbyte.run(model, np.full(depth, 127))["sum"].tolist() == [[7]]
