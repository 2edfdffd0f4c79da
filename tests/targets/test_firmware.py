"""The firmware at the limits of its arithmetic, which generated networks seldom reach."""

import itertools

import numpy as np
import pytest

import firstbyte
from firstbyte.model import Model, Tensor
from firstbyte.model.layers import Activation, Concat, Dense, Mean, Softmax
from firstbyte_targets.c import Firmware

ALL_CODES = np.arange(-128, 128)


def agree(layers, inputs, arithmetic="tflm"):
    sources = tuple(dict.fromkeys(source for layer in layers for source in layer.inputs))
    model = Model("limits", sources, tuple(layers), (layers[0].name,), arithmetic)
    codes = {source.name: inputs(source) for source in sources}
    result = firstbyte.check(model, codes, targets="ref,c")
    assert result, result.pairs[0].first
    assert not result.pairs[0].not_compared


def ends(number, shapes, scales, zero_points=(0, 0)):
    """A layer's inputs and output."""
    names = f"x{number}", f"y{number}"
    source, output = map(Tensor, names, shapes, ["int8"] * 2, scales, map(int, zero_points))
    return (source,), output


@pytest.mark.parametrize("arithmetic", ["tflm", "litert", "single"])
@pytest.mark.parametrize("function", ["relu", "leaky_relu", "logistic", "tanh", "hard_swish"])
def test_every_code_of_an_activation_at_any_scale(function, arithmetic):
    random, layers = np.random.default_rng(0), []
    for number, scale in enumerate([1e-30, 1e-9, 1e30, *2 ** random.uniform(-12, 4, 150)]):
        free = scale * 2 ** random.uniform(-6, 3), random.integers(-128, 128)
        fixed = {"logistic": (1 / 256, -128), "tanh": (1 / 128, 0)}
        scales, zero_points = zip(
            (scale, random.integers(-128, 128)), fixed.get(function, free), strict=True
        )
        alpha = random.choice([0, 0.2, random.uniform(0, 3)])
        tensors = ends(number, [(256,)] * 2, scales, zero_points)
        layers.append(Activation(*tensors, function=function, alpha=alpha))
    agree(layers, lambda _: ALL_CODES, arithmetic)


@pytest.mark.parametrize("arithmetic", Firmware.arithmetics)
def test_every_shift_with_multipliers_that_round_up_to_a_power_of_two(arithmetic):
    # Times the input's scale, these are about 0.7, 1 - 2^-16 and 1 - 2^-46.
    fractions = 0.7, 1 - 2**-16 - 2**-23, 1 - 2**-23
    powers = 2 ** np.arange(32)
    near = np.concatenate([powers - 1, powers, powers + 1, powers * 3 // 2])
    accumulators = np.concatenate([near, -near]).clip(-(2**31), 2**31 - 1).astype(np.int32)
    layers = [
        Dense(
            *ends(number, [(1,), accumulators.shape], (1 + 2**-23, 1)),
            weights=np.zeros((len(accumulators), 1), np.int8),
            bias=accumulators,
            weight_scales=np.float32([fraction * 2.0**shift]),
        )
        for number, (fraction, shift) in enumerate(itertools.product(fractions, range(-34, 34)))
    ]
    agree(layers, lambda _: [0], arithmetic)


def test_softmax_of_long_flat_rows_at_any_scale():
    random = np.random.default_rng(0)
    cases = itertools.product([1, 2, 10, 511, 512, 5000], [2e-8, *2 ** np.arange(-9, 6, 0.7), 1e30])
    layers = [
        Softmax(*ends(number, [(12, size)] * 2, (scale, 1 / 256), (0, -128)))
        for number, (size, scale) in enumerate(cases)
    ]
    spreads = np.array([1, 2, 30, 256]).repeat(3)[:, None]
    agree(layers, lambda source: 127 - random.integers(0, spreads, source.shape))


@pytest.mark.parametrize("arithmetic", ["tflm", "single"])
def test_a_mean_whose_ratio_is_tiny_or_huge(arithmetic):
    random = np.random.default_rng(0)
    cases = itertools.product([1, 3, 64, 1000], range(-34, 34, 3))
    layers = [
        Mean(*ends(number, [(count, 40), (40,)], (0.7 * 2.0**shift, 1), (3, -5)), axes=(-2,))
        for number, (count, shift) in enumerate(cases)
    ]
    agree(layers, lambda source: random.integers(-128, 128, source.shape), arithmetic)


def test_a_uint8_concatenation_rescales_every_code():
    random, layers = np.random.default_rng(0), []
    for number in range(40):
        a, b, output = (
            Tensor(f"{name}{number}", (size,), "uint8", scale, int(random.choice([0, 77, 255])))
            for (name, size), scale in zip(
                {"a": 256, "b": 256, "y": 512}.items(),
                random.choice([0.1, 0.15, 0.2, 0.3, 1e-12], 3),
                strict=True,
            )
        )
        layers.append(Concat((a, b), output, axis=-1))
    agree(layers, lambda _: ALL_CODES + 128)
