"""Pools over windows, and reductions over axes."""

import math

import numpy as np

from ...model import Array
from ...model.layers import AveragePool, MaxPool, Mean, ReduceMax, Reduction
from ...model.tensor import MAX_AXES
from ..fixed_point import quantize_multiplier
from ..rounding import FixedPoint, Rounding
from ..windows import fold, largest
from .base import Kernel, images, ranked, to_codes


def max_pool(layer: MaxPool, _: Rounding) -> Kernel:
    lowest = np.iinfo(layer.output.dtype).min
    return lambda batch: largest(images(batch), layer.window, lowest).clip(*layer.clamp)


def average_pool(layer: AveragePool, _: Rounding) -> Kernel:
    """Ties move away from code 0, not from real 0."""
    window, image = layer.window, layer.inputs[0]
    bound = math.prod(window.kernel) * 256 ** np.dtype(image.dtype).itemsize
    exact = np.int32 if bound < 2**31 else np.int64
    counts = fold(np.add, np.ones((1, *image.shape[-3:-1], 1), exact), window, 0)

    def average(batch: Array) -> Array:
        sums = fold(np.add, images(batch).astype(exact), window, 0)
        means = np.sign(sums) * ((np.abs(sums) + counts // 2) // counts)
        return means.clip(*layer.clamp).astype(image.dtype)

    return average


def mean(layer: Mean, rounding: Rounding) -> Kernel:
    """In fixed point, the division by the count is folded into the multiplier."""
    source, count = layer.inputs[0], layer.count
    ratio = rounding.ratio(source.scale, 1, layer.output.scale)
    if isinstance(rounding, FixedPoint) and rounding.bits == 32:
        multiplier, exponent = quantize_multiplier(ratio)
        shift = min(count.bit_length() - 1, 31 + int(exponent))
        scale = rounding.integer_scaler((multiplier << shift) // count, exponent - shift)
    else:
        scale = rounding.scaler(ratio / count)
    return lambda batch: to_codes(layer, scale(code_sums(layer, batch) - count * source.zero_point))


def reduce_max(layer: ReduceMax, _: Rounding) -> Kernel:
    return lambda batch: ranked(batch, MAX_AXES).max(axis=layer.axes)


def code_sums(layer: Reduction, batch: Array) -> Array:
    return ranked(batch, MAX_AXES).sum(axis=layer.axes, dtype=np.int64)
