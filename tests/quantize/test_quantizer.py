import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError, Quantizer

RANDOM = np.random.default_rng(0)
IMAGES = RANDOM.uniform(-1, 2, (200, 6, 6, 2))
FILTERS = RANDOM.normal(size=(4, 3, 3, 2)) * np.array([1, 1, 0.02, 1]).reshape(4, 1, 1, 1)
BIAS, MATRIX = RANDOM.normal(size=4), RANDOM.normal(size=(3, 16))


def quantized(**options):
    net = Quantizer(IMAGES, **options).conv("conv", FILTERS, BIAS, relu=True)
    return net.max_pool("pool", 2).dense("logits", MATRIX).build()


@pytest.mark.parametrize("per_channel", [False, True])
def test_the_int8_model_tracks_the_float_one(per_channel):
    taps = (IMAGES[:, i : i + 4, j : j + 4] @ FILTERS[:, i, j].T for i, j in np.ndindex(3, 3))
    pooled = (sum(taps) + BIAS).clip(min=0).reshape(-1, 2, 2, 2, 2, 4).max(axis=(2, 4))
    expected = pooled.reshape(-1, 16) @ MATRIX.T

    model = quantized(per_channel=per_channel)
    output = model.layers[-1].output
    codes = firstbyte.run(model, model.inputs[0].quantize(IMAGES))["logits"]
    assert np.abs(output.dequantize(codes) - expected).max() < 3 * output.scale


def test_weights_are_symmetric_for_the_tensor_or_each_channel():
    whole, each = quantized().layers[0], quantized(per_channel=True).layers[0]
    assert whole.weight_scales == pytest.approx([np.abs(FILTERS).max() / 127])
    assert np.abs(each.weights).max(axis=(1, 2, 3)).tolist() == [127] * 4
    assert np.abs(whole.weights[2]).max() < 5


def test_ranges_widen_to_hold_zero():
    tensor = Quantizer([[0.5], [1.0]]).dense("a", [[1]]).build().inputs[0]
    assert (tensor.scale, tensor.zero_point) == (np.float32(1 / 255), -128)
    assert quantized().layers[0].output.zero_point == -128


@pytest.mark.parametrize("dead", [0, 1e-12])
def test_a_dead_channel_keeps_its_bias(dead):
    net = Quantizer([[0], [1]], per_channel=True).dense("a", [[1], [dead], [dead]], [0, 0.6, 0])
    assert firstbyte.run(net.build(), [127])["a"].tolist() == [[127, 25, -128]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Quantizer([[np.nan]]), "NaN"),
        (lambda: Quantizer(np.zeros((0, 3))), "empty"),
        (lambda: Quantizer([1, 2]), "batch axis"),
        (lambda: Quantizer(IMAGES).conv("a", FILTERS.transpose(0, 3, 1, 2)), "does not fit input"),
        (lambda: Quantizer(IMAGES).conv("a", FILTERS, [1]), "give 4 biases"),
        (lambda: Quantizer(IMAGES).dense("a", MATRIX), "does not fit input"),
    ],
)
def test_bad_floats_are_refused(make, message):
    with pytest.raises(FirstbyteError, match=message):
        make()
