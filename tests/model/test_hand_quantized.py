"""What the builder makes, run on the reference, equals what its user would write in numpy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import firstbyte
from firstbyte import Builder, FirstbyteError
from firstbyte.model import Tensor, layers

RANDOM = np.random.default_rng(0)
CHW = RANDOM.integers(-128, 128, (4, 5, 6))
OIHW = RANDOM.integers(-127, 128, (6, 4, 2, 3))
BIAS = RANDOM.integers(-50, 50, 6)


def image(layout="ohwi", **quantization):
    return Builder(weight_layout=layout).input((5, 6, 4), **quantization)


def run(builder):
    found = firstbyte.run(builder.build(), CHW.transpose(1, 2, 0)[None])
    return {name: codes[0] for name, codes in found.items()}


def convolve(chw, oihw):
    windows = sliding_window_view(chw, oihw.shape[2:], axis=(1, 2))
    return np.einsum("iyxhw,oihw->yxo", windows, oihw)


@pytest.mark.parametrize(
    ("options", "formula"),
    [
        ({"shift": 8}, lambda s: ((s + BIAS) >> 8).clip(-128, 127)),
        ({"shift": 16, "multiplier": 91}, lambda s: ((s + BIAS) * 91 >> 16).clip(-128, 127)),
        ({"shift": 7, "rounding": "half_up"}, lambda s: ((s + BIAS + 64) >> 7).clip(-128, 127)),
        ({"shift": 4, "overflow": "wrap"}, lambda s: ((s + BIAS) >> 4).astype(np.int8)),
        ({"shift": 8, "bias_after": True, "relu": True}, lambda s: ((s >> 8) + BIAS).clip(0, 127)),
        ({"shift": range(6), "dtype": "int32"}, lambda s: (s + BIAS) >> np.arange(6)),
        ({"shift": 9, "clamp": (-8, 7)}, lambda s: ((s + BIAS) >> 9).clip(-8, 7)),
    ],
)
def test_integer_scales(options, formula):
    found = run(image("oihw").conv("a", OIHW, BIAS, **options))
    assert np.array_equal(found["a"], formula(convolve(CHW, OIHW)))


@pytest.mark.parametrize(
    ("layout", "axes"), [("ohwi", (0, 2, 3, 1)), ("oihw", (0, 1, 2, 3)), ("HWIO", (2, 3, 1, 0))]
)
def test_each_layout_of_filters(layout, axes):
    raw = {"shift": 0, "dtype": "int32", "source": "input"}
    halves = OIHW[:, :2]
    net = image(layout).conv("whole", OIHW.transpose(axes).astype(float), **raw)
    found = run(net.conv("grouped", halves.transpose(axes), groups=2, **raw))
    assert np.array_equal(found["whole"], convolve(CHW, OIHW))
    assert np.array_equal(found["grouped"][..., 3:], convolve(CHW[2:], halves[3:]))


@pytest.mark.parametrize(
    ("layout", "arrange"),
    [
        ("ohwi", lambda chw: chw),
        ("ohwi", lambda chw: chw.transpose(1, 2, 0)[None]),
        ("oihw", lambda chw: chw[:, None]),
        ("hwio", lambda chw: chw.transpose(1, 2, 0)),
        ("hwio", lambda chw: chw.transpose(1, 2, 0).reshape(2, 3, 4, 2)),
    ],
)
def test_each_layout_of_depthwise_filters(layout, arrange):
    filters = OIHW[:2].reshape(8, 2, 3)
    found = run(image(layout).depthwise("a", arrange(filters), shift=0, dtype="int32"))["a"]
    for channel, each in enumerate(filters):
        expected = convolve(CHW[None, channel // 2], each[None, None])
        assert np.array_equal(found[..., channel, None], expected)


def test_each_layout_of_a_dense_layer():
    matrix, hwc = OIHW.reshape(-1)[:120] * [[1], [-1]], CHW.transpose(1, 2, 0)
    for layout, weights, flat in (
        ("ohwi", matrix, hwc),
        ("oihw", matrix, CHW),
        ("hwio", matrix.T, hwc),
    ):
        found = run(image(layout).dense("a", weights, shift=0, dtype="int32"))
        assert np.array_equal(found["a"], matrix @ flat.ravel())


def test_unsigned_weights_with_a_zero_point():
    net = image("oihw").conv("a", OIHW + 128, shift=0, dtype="int32", weight_zero_point=131)
    assert np.array_equal(run(net)["a"], convolve(CHW, OIHW - 3))


def test_layers_without_weights_on_plain_integers():
    net = image().activation("relu", "relu").add("sum", "input", "relu")
    net.concat("both", ["input", "sum"], axis=1).pad("wide", ((0, 1), (2, 0)), fill=9)
    net.reshape("rows", (-1, 7)).average_pool("pool", (5, 1), source="input")
    net.mean("mean", (1,), source="input")
    source = net.tensor("input")
    net.layer(layers.ReduceMax((source,), Tensor("top", (4,), "int8", 1, 0), (-3, -2)))
    found, hwc = run(net), CHW.transpose(1, 2, 0)

    both = np.concatenate([hwc, (hwc + hwc.clip(0)).clip(-128, 127)], axis=1)
    wide = np.pad(both, ((0, 1), (2, 0), (0, 0)), constant_values=9)
    assert np.array_equal(found["rows"], wide.reshape(-1, 7))
    assert np.array_equal(found["pool"][0], hwc.mean(axis=0).round())
    assert np.abs(found["mean"] - hwc.mean(axis=1)).max() < 1
    assert np.array_equal(found["top"], hwc.max(axis=(0, 1)))


def test_functions_get_the_output_scales_that_they_must_have():
    net = image(scale=1 / 32).softmax("softmax").activation("tanh", "tanh", source="input")
    net.activation("logistic", "logistic", source="input")
    net.activation("leaky", "leaky_relu", alpha=0.25, source="input")
    found, real = run(net), CHW.transpose(1, 2, 0) / 32
    for name, expected in {
        "softmax": np.exp(real) / np.exp(real).sum(axis=-1, keepdims=True),
        "tanh": np.tanh(real),
        "logistic": 1 / (1 + np.exp(-real)),
        "leaky": np.maximum(real, real / 4),
    }.items():
        tensor = net.tensor(name)
        assert np.abs(tensor.dequantize(found[name]) - expected).max() <= tensor.scale


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "a: give `weight_scale` and `scale`, or else a `shift`"),
        ({"weight_scale": 1, "scale": 1}, "a works with float scales, but input has none"),
        ({"weight_scale": 1, "shift": 1}, "not both"),
        ({"multiplier": 91}, "`multiplier` goes with a `shift`"),
        ({"shift": 1, "rounding": "round"}, "no rounding 'round'. Choose from: floor, truncate"),
        ({"shift": 1, "overflow": "clip"}, "no overflow 'clip'"),
        ({"shift": 1, "multiplier": 0.25}, r"multiplier \(one float64\) must be integers"),
        ({"shift": -1}, "a shift is 0 to 62"),
        ({"shift": 1, "mutliplier": 2}, "no keyword 'mutliplier'"),
    ],
)
def test_unclear_scaling_is_refused(options, message):
    with pytest.raises(FirstbyteError, match=message):
        image("oihw").conv("a", OIHW, **options)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: image("nchw"), "no weight layout 'nchw'"),
        (lambda: image("oihw").reshape("a", -1), "a dense layer flattens its input itself"),
        (lambda: image().max_pool("a", 2).softmax("b"), "but a has none"),
        (lambda: image().max_pool("a", 2).add("b", "a", "input"), "b: shape mismatch"),
        (lambda: image(scale=1).mean("a", scale=2).add("b", "a", "input"), "Give a `scale`"),
        (lambda: image().concat("a", ["input"], axis=3), "5×6×4, with no axis 3"),
        (lambda: image().activation("a", "leaky_relu"), "needs an `alpha`"),
        (lambda: image().activation("a", "gelu"), "no activation 'gelu'"),
        (lambda: image().layer("conv"), "Expected one of firstbyte.model.layers"),
    ],
)
def test_what_cannot_be_meant_is_refused(make, message):
    with pytest.raises(FirstbyteError, match=message):
        make()


def test_weights_in_another_layout_are_described_as_they_were_given():
    net = firstbyte.Builder().input((8, 8, 4))
    with pytest.raises(
        firstbyte.FirstbyteError, match="'ohwi', weights of 2×4×3×3 read 3 channels"
    ):
        net.conv("conv", np.ones((2, 4, 3, 3), int), shift=1)
