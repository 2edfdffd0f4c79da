"""Convolution, depthwise and dense: accumulate, then requantize."""

from collections.abc import Callable

import numpy as np

from ...model import Array
from ...model.layers import Conv, Dense, Depthwise, IntegerScale, Weighted
from .. import fixed_point
from ..accumulate import Accumulator
from ..parameters import weighted_ratios
from ..rounding import Rounding, Shift
from ..windows import pad, slide
from .base import Kernel, images, to_codes

Requantize = Callable[[Array], Array]
"""From accumulators, channels last, to codes. They are int32 values, in any exact type."""

_BLOCK = 1 << 18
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
    scale = rounding.scaler(weighted_ratios(layer, rounding))
    return lambda accumulators: to_codes(layer, scale(accumulators))


def accumulating(layer: Weighted, finish: Requantize) -> Kernel:
    """The kernel that gives `finish` of the layer's accumulators."""
    accumulate = Accumulator(layer)
    if isinstance(layer, Dense):
        return lambda batch: finish(accumulate.rows(batch.reshape(-1, layer.weights.shape[1])))

    assert isinstance(layer, Conv | Depthwise)
    positions = layer.output.size // len(layer.bias)
    step = max(1, _BLOCK // (positions * (layer.weights[0].size + len(layer.bias))))

    def convolve(batch: Array) -> Array:
        def block(start: int) -> Array:
            padded = pad(
                images(batch[start : start + step]), layer.window, layer.inputs[0].zero_point
            )
            return finish(accumulate.windows(slide(padded.astype(accumulate.dtype), layer.window)))

        return np.concatenate([block(start) for start in range(0, len(batch), step)])

    return convolve


def _integer_requantizer(layer: Weighted, rule: IntegerScale) -> Requantize:
    shift, output = _SHIFTS[rule.rounding], layer.output

    def requantize(accumulators: Array) -> Array:
        products = accumulators.astype(np.int64) * rule.multipliers
        values = shift(products, rule.shifts.astype(np.int64)) + rule.bias_after * layer.bias
        if rule.wraps:
            values = (values + output.zero_point).astype(output.dtype).astype(np.int64)
            values -= output.zero_point
        return to_codes(layer, values)

    return requantize
