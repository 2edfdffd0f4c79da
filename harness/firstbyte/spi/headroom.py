"""The engine never scales, and a saturated output hides any fault. So keep the values small."""

from collections.abc import Sequence

import numpy as np

from ..model import Array, Model
from ..reference import find_arithmetic, prepare
from .networks import Shape, Weights

_SAMPLES = 32
_REACHES = (127, 64, 32, 16, 8, 4, 2, 1)
_SEEDED_REACH = 4
_FINAL_SPREAD = 40
"""A standard deviation, with three of them inside int8."""


def seeded_weights(shapes: Sequence[Shape], seed: int) -> list[Weights]:
    """Weights under which small inputs grow evenly, and fill int8 only by the last layer."""
    random = np.random.default_rng(seed)
    x = random.integers(-_SEEDED_REACH, _SEEDED_REACH + 1, (_SAMPLES, shapes[0].inputs)) * 1.0
    layers = []
    for done, shape in enumerate(shapes):
        spread = max(1.0, x.var(axis=0).mean() ** 0.5)
        gain = (_FINAL_SPREAD / spread) ** (1 / (len(shapes) - done))
        matrix = _matrix(random, shape, gain)
        sums = x @ matrix.T
        # Centred, or under a ReLU mostly above zero.
        aim = random.normal(shape.relu, 0.3, shape.neurons) * spread * gain
        bias = np.clip(np.rint(aim - sums.mean(axis=0)), -128, 127)
        layers.append(Weights(matrix, bias.astype(np.int8), shape.relu))
        x = np.clip(sums + bias, 0 if shape.relu else -128, 127)
    return layers


def _matrix(random: np.random.Generator, shape: Shape, gain: float) -> Array:
    """Each row's squares sum to about gain². Where that is little, a row is a few ±1 among 0."""
    size = shape.neurons, shape.inputs
    if gain**2 >= shape.inputs:
        drawn = np.rint(random.normal(0, gain / shape.inputs**0.5, size))
        return np.clip(drawn, -128, 127).astype(np.int8)
    used = np.broadcast_to(np.arange(shape.inputs) < max(1, round(gain**2)), size)
    return random.permuted(used, axis=1) * random.choice(np.array([-1, 1], np.int8), size)


def input_reach(model: Model) -> int:
    """The widest inputs that saturate at most 5% more of any layer than the narrowest do."""
    arithmetic, random = find_arithmetic(model.arithmetic), np.random.default_rng(0)
    kernels = [prepare(layer, arithmetic) for layer in model.layers]
    reaches = np.repeat(_REACHES, _SAMPLES)[:, None]
    x = random.integers(-reaches, reaches + 1, (len(reaches), model.inputs[0].size)).astype(np.int8)
    shares = []
    for kernel in kernels:
        x = kernel(x)
        shares.append(np.isin(x, (-128, 127)).reshape(len(_REACHES), -1).mean(axis=1))
    worst = np.max(shares, axis=0)
    return _REACHES[int(np.argmax(worst <= worst[-1] + 0.05))]
