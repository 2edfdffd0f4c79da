import numpy as np
import pytest
from msgspec.structs import replace

from firstbyte import Builder, FirstbyteError, Model
from networks import tiny

ONES = np.ones((2, 3, 3, 1), int)
SCALES = {"weight_scale": 1, "scale": 1}


def image(shape=(4, 5, 1)):
    return Builder().input(shape, scale=1)


@pytest.mark.parametrize(
    ("options", "padding", "shape"),
    [
        ({"padding": "same"}, ((1, 1), (1, 1)), (4, 5, 2)),
        ({"padding": "SAME", "stride": 2}, ((0, 1), (1, 1)), (2, 3, 2)),
        ({"padding": "same", "dilation": (2, 1)}, ((2, 2), (1, 1)), (4, 5, 2)),
        ({}, ((0, 0), (0, 0)), (2, 3, 2)),
        ({"padding": (1, 0)}, ((1, 1), (0, 0)), (4, 3, 2)),
        ({"padding": ((0, 4), (1, 0))}, ((0, 4), (1, 0)), (6, 4, 2)),
    ],
)
def test_padding_and_shape(options, padding, shape):
    (layer,) = image().conv("a", ONES, **SCALES, **options).build().layers
    assert (layer.window.padding, layer.output.shape) == (padding, shape)


def test_relu_clamps_at_the_zero_point():
    model = image().conv("a", ONES, **SCALES, zero_point=-7, relu=True).build()
    assert model.layers[0].clamp == (-7, 127)


def test_a_layer_can_read_any_earlier_tensor():
    model = image().max_pool("a", 2).max_pool("b", 1, source="input").build(outputs=["a", "b"])
    assert [layer.inputs[0].name for layer in model.layers] == ["input", "input"]
    assert model.outputs == ("a", "b")


def test_a_model_does_not_change_with_the_arrays_it_was_made_from():
    weights = ONES.astype(np.int8)
    (layer,) = image().conv("a", weights, **SCALES).build().layers
    weights[...] = 9
    assert (layer.weights == 1).all()
    with pytest.raises(ValueError, match="read-only"):
        layer.weights[...] = 9


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: image().conv("a", ONES * 0.5, **SCALES), "For float weights use"),
        (lambda: image().conv("a", ONES * 128, **SCALES), "that fit int8"),
        (lambda: image().conv("a", ONES, [0, 2**31], **SCALES), "that fit int32"),
        (lambda: image().conv("a", ONES, [0], **SCALES), "the bias is 1"),
        (lambda: image((4, 5, 2)).conv("a", ONES, **SCALES), "channels, but input is"),
        (lambda: image((2, 2, 1)).conv("a", ONES, **SCALES), "3×3 window does not fit input"),
        (lambda: image((20,)).conv("a", ONES, **SCALES), "needs height×width×channels"),
        (lambda: image().conv("a", ONES, **SCALES, stride=0), "stride"),
        (lambda: image().conv("a", ONES, **SCALES, stride=1.5), "Expected an integer"),
        (lambda: image().conv("a", ONES, **SCALES, padding=-1), "negative"),
        (lambda: image().conv("a", ONES, **SCALES, padding="full"), "no padding 'full'"),
        (lambda: image().conv("a", ONES, **SCALES, padding=10**5), "cannot have shape"),
        (lambda: image().conv("a", ONES, **SCALES, zero_point=128), "zero point 128"),
        (lambda: image().conv("a", ONES, weight_scale=[1, 1, 1], scale=1), "one weight scale or 2"),
        (lambda: image().conv("a", ONES, weight_scale=1, scale=0), "positive and finite"),
        (lambda: image().conv("a", ONES, weight_scale=np.nan, scale=1), "positive and finite"),
        (lambda: image().conv("a", ONES, weight_scale=1e30, scale=1e-30), "overflows float32"),
        (lambda: image().dense("a", [[1, 2]], **SCALES), "input has 20 values"),
        (lambda: image().max_pool("a", 2, padding=2), "narrower than its kernel"),
        (lambda: image().max_pool("../a", 2), "cannot name a layer"),
        (lambda: image().max_pool("Class", 2), "cannot name a layer"),
        (lambda: image().max_pool("a", 1).max_pool("A", 1).build(), "used twice"),
        (lambda: image().max_pool("a", 1, source="b"), "no tensor 'b'. Choose from: input"),
        (lambda: image().max_pool("a", 1).build(outputs=["b"]), "no layer 'b'"),
        (lambda: image().build(), "needs an input, an output"),
        (lambda: Builder().max_pool("a", 1), "Add an input"),
        (lambda: Builder().input((1,), scale=1, dtype="int4"), "no activation type 'int4'"),
        (lambda: image((10**4, 10**4, 1)), "1 to 67,108,864 values"),
    ],
)
def test_what_is_invalid_is_refused(make, message):
    with pytest.raises(FirstbyteError, match=message):
        make()


def test_a_layer_must_read_the_very_tensor_that_is_defined():
    model = tiny()
    with pytest.raises(FirstbyteError, match=r"conv reads .* no input or earlier layer"):
        Model("m", (replace(model.inputs[0], zero_point=9),), model.layers, ("logits",), "float32")


def test_quantizing_rounds_ties_away_and_saturates():
    tensor = Builder().input((6,), scale=0.5, zero_point=1).tensor()
    assert tensor.quantize([1.25, -1.25, 0.2, 1e9, -np.inf]).tolist() == [4, -2, 1, 127, -128]
