import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import firstbyte
import oracle
from firstbyte import strategies
from firstbyte.model import Tensor, Window
from firstbyte.model.layers import Add, AveragePool, Mul
from firstbyte.reference import ARITHMETICS, Rounding, prepare
from firstbyte.reference.rounding import FixedPoint
from networks import PUBLISHED, staircase, tiny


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


def test_leading_axes_of_length_1_change_no_byte():
    conv, codes = tiny().layers[0], firstbyte.load_inputs(tiny(), random=2)["input"]
    tall = replace(conv, output=replace(conv.output, shape=(1, 1, *conv.output.shape)))
    x, y = (prepare(layer, ARITHMETICS["tflm"])(codes) for layer in (conv, tall))
    assert x.tobytes() == y.tobytes()


def test_an_average_of_sums_past_32_bits():
    image, mean = (Tensor("x", (n, n, 1), "uint8", 1, 0) for n in (3000, 1))
    pool = prepare(AveragePool((image,), mean, Window((3000, 3000))), ARITHMETICS["tflm"])
    assert pool(np.full((1, *image.shape), 255, np.uint8)).item() == 255


@pytest.mark.parametrize("count", [1, 4000])
def test_lanes_are_channels_in_a_batch_of_any_size(count):
    a, b, product = (Tensor(name, (10,), "int8", 0.25, 0) for name in "aby")
    kernel = prepare(Mul((a, b), product), firstbyte.Arithmetic("lanes", {"mul": "lanes-8"}))
    codes = kernel(np.full((count, 10), -6, np.int8), np.ones((count, 10), np.int8))
    assert codes[0].tolist() == [-1] * 8 + [-2] * 2


@pytest.mark.parametrize(("scale", "expected"), [(1e-20, [0, 0]), (1e20, [127, -128])])
def test_xnnpacks_add_at_extreme_ratios(scale, expected):
    a, b = (Tensor(name, (2,), "int8", scale, 0) for name in "ab")
    kernel = prepare(Add((a, b), Tensor("y", (2,), "int8", 1, 0)), ARITHMETICS["xnnpack"])
    assert kernel(*np.int8([[[1, -1]]] * 2))[0].tolist() == expected


@pytest.mark.parametrize("base", [Rounding, FixedPoint])
def test_a_users_rounding_is_obeyed_and_is_given_integers(base):
    class Halving(base):
        def scaler(self, ratios):
            return lambda x: x >> 1

    (layer,) = staircase(1, 1, 1, [-3, 9]).layers
    kernel = prepare(layer, firstbyte.Arithmetic("halving", {"dense": Halving()}))
    assert kernel(np.zeros((1, 1), np.int8)).tolist() == [[-2, 4]]
