"""Softmax, in fixed point or through a float table."""

import numpy as np

from ...model import Array
from ...model.layers import Softmax
from ..fixed_point import away, exp, high_product, reciprocal, saturate, shift_ties_away
from ..parameters import softmax_parameters
from ..rounding import Rounding
from .base import Kernel, to_codes

_BELOW = np.arange(256)
"""How far a code can lie below its row's maximum."""


def softmax(layer: Softmax, _: Rounding) -> Kernel:
    multiplier, shift, diff_min = softmax_parameters(layer)
    scaled = high_product(np.maximum(-_BELOW, diff_min) << shift, multiplier)
    table = np.where(diff_min > -_BELOW, 0, exp(scaled, 26))

    def kernel(batch: Array) -> Array:
        exponentials = table[_below_maximum(batch)]
        total = shift_ties_away(exponentials, 12).sum(axis=-1, keepdims=True)
        length = np.frexp(total)[1].astype(np.int64)  # in bits
        inverse = saturate(2 * reciprocal(np.ldexp(total, 31 - length).astype(np.int64)))
        return to_codes(layer, shift_ties_away(high_product(exponentials, inverse), length + 3))

    return kernel


def table_softmax(layer: Softmax) -> Kernel:
    steps = np.float32(layer.inputs[0].scale) * np.float32(layer.beta) * -_BELOW.astype(np.float32)
    table = np.exp(steps.astype(np.float64)).astype(np.float32)

    def kernel(batch: Array) -> Array:
        exponentials = table[_below_maximum(batch)]
        total = exponentials.cumsum(axis=-1)[..., -1:]  # in index order, unlike sum
        return to_codes(layer, away(exponentials * (1 / (total * np.float32(layer.output.scale)))))

    return kernel


def _below_maximum(batch: Array) -> Array:
    return batch.max(axis=-1, keepdims=True).astype(np.int16) - batch
