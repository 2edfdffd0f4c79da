"""The ratios and shifts that TensorFlow Lite derives from a layer's scales."""

import math

import numpy as np

from ..model import Array
from ..model.layers import Binary, Mul, Softmax, Weighted
from .fixed_point import quantize_multiplier
from .rounding import DOUBLE, Rounding

__all__ = [
    "ADD_SHIFT",
    "binary_ratios",
    "quantize_multiplier",
    "softmax_parameters",
    "weighted_ratios",
]

ADD_SHIFT = 20
"""Add and sub shift their operands left by this much before they scale them."""


def weighted_ratios(layer: Weighted, rounding: Rounding = DOUBLE) -> Array:
    """One for each output channel."""
    scales = np.resize(layer.weight_scales, len(layer.bias))
    return rounding.ratio(layer.inputs[0].scale, scales, layer.output.scale)


def binary_ratios(layer: Binary, rounding: Rounding = DOUBLE) -> Array:
    """Of the two operands, which mul does not scale, and of the output."""
    a, b = (operand.scale for operand in layer.operands)
    if isinstance(layer, Mul):
        return np.array([1, 1, rounding.ratio(a, b, layer.output.scale)])
    common = 2 * max(a, b)
    quotients = (a, common), (b, common), (common, 2**ADD_SHIFT * layer.output.scale)
    return np.array([rounding.ratio(above, 1, below) for above, below in quotients])


def softmax_parameters(layer: Softmax) -> tuple[int, int, int]:
    """The multiplier, its left shift, and `diff_min`, below which a difference counts as 0."""
    ratio = layer.beta * layer.inputs[0].scale * 2**26
    multiplier, shift = map(int, quantize_multiplier(min(ratio, 2**30 - 1)))
    return multiplier, shift, -math.floor(31 * 2**26 / 2**shift)
