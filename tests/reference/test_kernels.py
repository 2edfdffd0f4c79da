import numpy as np
import pytest
from hypothesis import given, settings

import firstbyte
import oracle
from networks import PUBLISHED, layer_farms, staircase


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_every_byte_follows_the_specification(dtype):
    @settings(max_examples=25)
    @given(layer_farms(4, dtype))
    def holds(model):
        inputs = firstbyte.load_inputs(model, random=2)
        outputs = firstbyte.run(model, inputs)
        for layer in model.layers:
            expected = [oracle.run_layer(layer, codes) for codes in inputs[layer.inputs[0].name]]
            np.testing.assert_array_equal(outputs[layer.name], expected)

    holds()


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
