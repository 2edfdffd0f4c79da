"""Where LiteRT's optimized kernels and XNNPACK use another formula, not just another rounding."""

import math

import numpy as np

from ...model import Layer
from ...model.layers import Activation, Add, Binary, Mean, Mul, Quantize, Sub
from ...model.tensor import long_axes
from ..fixed_point import away, shift_ties_up
from ..parameters import binary_ratios
from ..rounding import DOUBLE, DOUBLE_UP, SINGLE, Lanes
from . import activation, elementwise, pooling
from .base import Kernel, centred, to_codes

LANES_16 = Lanes(16, DOUBLE_UP, DOUBLE)


def pinned_in_litert(layer: Layer) -> bool:
    """Its add is known on whole vectors of int8. Tails and broadcasts take other paths."""
    if not isinstance(layer, Add):
        return activation.table_is_pinned(layer)
    a, b = (long_axes(operand.shape) for operand in layer.operands)
    return layer.output.dtype == "int8" and a == b and not layer.output.size % 16


def pinned_in_xnnpack(layer: Layer) -> bool:
    """It takes a square another way, and leaves extreme ratios to LiteRT."""
    if isinstance(layer, Mul):
        return len(set(layer.operands)) == 2 and 2**-16 <= binary_ratios(layer)[-1] < 2**8
    if isinstance(layer, Binary):
        return all(2**-10 <= each.scale / layer.output.scale < 2**8 for each in layer.operands)
    return not isinstance(layer, Mean) and activation.table_is_pinned(layer)


def add_single_operands(layer: Binary) -> Kernel:
    return elementwise.add(layer, DOUBLE, SINGLE)


def add_20_bits(layer: Binary) -> Kernel:
    """One integer gain for each operand, and one rounding."""
    first, second = layer.operands
    ratios = np.array([first.scale, second.scale]) / layer.output.scale
    gains = ratios.clip(max=2.0**52).astype(np.float32)  # the limits keep it within int64
    shift = max(20 - math.floor(math.log2(max(gains.max(), 2.0**-42))), 0)
    a, b = np.rint(gains * 2.0**shift).astype(np.int64)
    b = -b if isinstance(layer, Sub) else b
    return elementwise.broadcasting(
        layer, lambda x, y: shift_ties_up(a * centred(x, first) + b * centred(y, second), shift)
    )


def folded_mean(layer: Mean) -> Kernel:
    """Over an image's rows and columns, with the axes kept, the zero point becomes a bias."""
    source, output = layer.inputs[0], layer.output
    if set(layer.axes) != {-3, -2} or not 3 <= len(source.shape) == len(output.shape) <= 4:
        return pooling.mean(layer, DOUBLE)
    scale_in, scale_out = np.float32(source.scale), np.float32(output.scale)
    bias = int(away(source.zero_point * scale_in / scale_out))
    rounding = LANES_16 if source.dtype == "int8" else DOUBLE
    scale = rounding.scaler(np.array(scale_in / (layer.count * scale_out), np.float64))
    return lambda batch: to_codes(layer, scale(pooling.code_sums(layer, batch)) - bias)


def gain_8_bits(layer: Quantize | Activation) -> Kernel:
    """XNNPACK's gain has 8 fraction bits. It leaves to LiteRT what that cannot express."""
    (source,) = layer.inputs
    slope = layer.alpha if isinstance(layer, Activation) else 1
    ratio = np.float32(source.scale) / np.float32(layer.output.scale)
    gains = ratio * np.array([1, slope], np.float32)
    if source.dtype != layer.output.dtype or not 2**-8 <= gains.min() <= gains.max() <= 2**7:
        if isinstance(layer, Activation):
            return activation.activation(layer, DOUBLE)
        return elementwise.quantize(layer, LANES_16)
    above, below = np.rint(256 * gains).astype(np.int64)
    return activation.tabled(layer, lambda x: shift_ties_up(x * np.where(x >= 0, above, below), 8))
