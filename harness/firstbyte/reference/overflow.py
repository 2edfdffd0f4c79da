"""Where 32-bit kernels leave the result undefined."""

import math

import numpy as np

from ..model import Array, Layer, Tensor
from ..model.layers import Activation, Binary, Mean, Mul, Quantize, Weighted
from ..model.tensor import code_range
from .parameters import ADD_SHIFT, binary_ratios, weighted_ratios


def can_overflow(layer: Layer) -> bool:
    """Whether some input takes a value past 32 bits, before or after its left shift."""
    largest, ratios = _requantized(layer)
    return bool(np.any(largest * np.maximum(2 * ratios, 1) >= 2**31))


def _requantized(layer: Layer) -> tuple[Array | float, Array | float]:
    """How large the integers that it scales can be, and by what ratios."""
    source = layer.inputs[0]
    ratio = source.scale / layer.output.scale
    match layer:
        case Weighted():
            weights = np.abs(layer.weights.astype(int) - layer.weight_zero_point)
            sums = _reach(source) * weights.reshape(len(weights), -1).sum(axis=1)
            largest = np.abs(layer.bias.astype(int)) + sums
            return largest, 0 if layer.integer else weighted_ratios(layer)
        case Mul():
            return math.prod(map(_reach, layer.operands)), binary_ratios(layer)[-1]
        case Binary():
            return 255 << ADD_SHIFT, binary_ratios(layer)[-1]
        case Mean():
            return _reach(source) * layer.count, 2 * ratio / layer.count
        case Quantize():
            return _reach(source), ratio
        case Activation(function="relu" | "leaky_relu"):
            return _reach(source), ratio * max(layer.alpha, 1)
    return 0, 0


def _reach(tensor: Tensor) -> int:
    return max(abs(code - tensor.zero_point) for code in code_range(tensor.dtype))
