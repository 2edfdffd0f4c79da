"""Convolution, depthwise and dense: accumulate, then requantize."""

import numpy as np

from ...model import Array
from ...model.layers import Conv, Dense, Depthwise, IntegerScale, Weighted
from .. import fixed_point
from ..accumulate import Accumulator
from ..parameters import weighted_ratios
from ..rounding import FloatingPoint, Rounding, Shift
from ..windows import pad
from .base import Kernel, Requantize, images, to_codes
from .fused import fused

_BLOCK = 1 << 19
"""Values to work on at once, so that a convolution's patches and sums stay in cache."""

_SHIFTS: dict[str, Shift] = {
    "floor": fixed_point.shift_floor,
    "truncate": fixed_point.shift_truncate,
    "half_up": fixed_point.shift_ties_up,
    "half_away": fixed_point.shift_ties_away,
    "half_even": fixed_point.shift_ties_even,
}


def weighted(layer: Weighted, rounding: Rounding) -> Kernel:
    return accumulating(layer, requantizer(layer, rounding))


def requantizer(layer: Weighted, rounding: Rounding) -> Requantize:
    """A layer's own integer scale takes the place of the rounding."""
    if layer.integer:
        return _integer_requantizer(layer, layer.integer)
    ratios = weighted_ratios(layer, rounding)
    scale = rounding.scaler(ratios)

    def requantize(accumulators: Array) -> Array:
        if not isinstance(rounding, FloatingPoint):  # which would only convert them back
            accumulators = accumulators.astype(np.int64, copy=False)
        return to_codes(layer, scale(accumulators))

    return fused(layer, rounding, ratios, requantize)


def accumulating(layer: Weighted, finish: Requantize) -> Kernel:
    """The kernel that gives `finish` of the layer's accumulators."""
    accumulate = Accumulator(layer)
    if isinstance(layer, Dense):
        return lambda batch: finish(accumulate.rows(batch.reshape(-1, layer.weights.shape[1])))

    assert isinstance(layer, Conv | Depthwise)
    rows = layer.output.shape[-3]
    count, band = _block(layer, accumulate.makes_patches)

    def convolve(batch: Array) -> Array:
        stack, blocks = images(batch), []
        for first in range(0, len(stack), count):
            padded = pad(stack[first : first + count], layer.window, layer.inputs[0].zero_point)
            taps = accumulate.taps(padded)
            blocks += [
                finish(accumulate.windows(taps[:, y : y + band])) for y in range(0, rows, band)
            ]
        return np.concatenate(blocks)

    return convolve


def _block(layer: Conv | Depthwise, makes_patches: bool) -> tuple[int, int]:
    """Images and output rows to work on at once: whole images if they are small, else a band."""
    rows, columns, channels = layer.output.shape[-3:]
    patch = layer.weights[0].size if makes_patches else channels
    fitting = max(1, _BLOCK // (columns * (patch + 3 * channels)))
    if fitting >= rows:
        return fitting // rows, rows
    return 1, max(band for band in range(1, fitting + 1) if rows % band == 0)


def _integer_requantizer(layer: Weighted, rule: IntegerScale) -> Requantize:
    shift, output = _SHIFTS[rule.rounding], layer.output

    def requantize(accumulators: Array) -> Array:
        products = accumulators.astype(np.int64) * rule.multipliers
        values = shift(products, rule.shifts.astype(np.int64))
        if rule.bias_after:
            values = values + layer.bias
        if rule.wraps:
            values = (values + output.zero_point).astype(output.dtype).astype(np.int64)
            values -= output.zero_point
        return to_codes(layer, values)

    return requantize
