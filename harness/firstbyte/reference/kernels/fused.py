"""Requantizing as one multiply and add in floating point, wherever that is provably the same.

This is for speed alone. `rounding.py` is the definition, and a property test holds the two equal.
"""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from ...model import Array
from ...model.layers import Weighted
from ..fixed_point import shift_floor, shift_ties_away, shift_ties_up
from ..rounding import FLOAT32, FixedPoint, Rounding
from .base import Requantize

_RUN = 8192
"""numpy is slow to broadcast along a shorter axis, so values by channel are repeated to this."""
_EXACT_BITS = 43
"""float64 holds a value below 2**10 exactly, if it has no more fraction bits than this."""
_FUSIBLE = {
    (None, shift_ties_up),
    *product([shift_floor, shift_ties_up], [shift_floor, shift_ties_up, shift_ties_away]),
}


def fused(layer: Weighted, rounding: Rounding, ratios: Array, plain: Requantize) -> Requantize:
    """`plain`, or a quicker function that gives the same codes."""
    if np.dtype(layer.output.dtype).itemsize > 1:
        return plain
    if rounding == FLOAT32:
        return _float32(layer, ratios.astype(np.float32))
    if not isinstance(rounding, FixedPoint) or (rounding.product, rounding.shift) not in _FUSIBLE:
        return plain
    multipliers, exponents = rounding.split(ratios)
    if rounding.shared_shift and exponents.max() > 0:  # its left shift can saturate
        return plain

    # Both stages come to floor(x × gain + lift + sign(x) × push), in units of the output.
    gains = np.ldexp(multipliers, exponents - rounding.bits + 1)
    shifts = exponents < 0
    half_step = np.ldexp(0.5, np.minimum(exponents, 0))
    pushes = half_step * (shifts & (rounding.shift is shift_ties_away))
    lifts = half_step * (rounding.product is shift_ties_up) - pushes
    lifts += 0.5 * ((shifts | (rounding.product is None)) & (rounding.shift is not shift_floor))
    quick = _fixed_point(layer, gains, lifts, pushes)

    # With more fraction bits a product is rounded, which can only move a step by one accumulator.
    doubtful = np.flatnonzero((rounding.bits - 1 - exponents > _EXACT_BITS) & (gains > 0))
    if len(doubtful):
        codes = np.arange(layer.clamp[0], layer.clamp[1] + 1)[:, None] - layer.output.zero_point
        edges = (codes - lifts - np.sign(codes - 0.5) * pushes)[:, doubtful] / gains[doubtful]
        probes = np.zeros((2, len(codes), len(gains)), np.int32)
        probes[..., doubtful] = (np.ceil(edges) - [[[0]], [[1]]]).clip(-(2**31), 2**31 - 1)
        if (quick(probes.copy()) != plain(probes)).any():
            return plain
    return quick


def _fixed_point(layer: Weighted, gains: Array, lifts: Array, pushes: Array) -> Requantize:
    low, high = layer.clamp
    signed = pushes.any() and low < layer.output.zero_point  # else all that is negative clamps
    # Counted from the lowest code, nothing is negative, and so the cast rounds down.
    lifts = lifts + (layer.output.zero_point - low) + (0 if signed else pushes)

    def run(v: Array, gain: Array, lift: Array, push: Array) -> Array:
        v *= gain
        if signed:
            v += np.copysign(push, v)
        v += lift
        codes: Array = v.clip(0.0, high - low + 0.0, out=v).astype(np.uint8)
        codes += low % 256
        return codes

    return _in_runs(layer, np.float64, run, gains, lifts, pushes)


def _float32(layer: Weighted, ratios: Array) -> Requantize:
    zero_point, half = layer.output.zero_point, np.float32(0.5)
    low, high = (np.float32(code - zero_point) for code in layer.clamp)

    @np.errstate(over="ignore")  # infinity saturates like any large value
    def run(v: Array, ratio: Array) -> Array:
        v *= ratio
        v += half if low >= 0 else np.copysign(half, v)
        whole = v.clip(low, high, out=v).astype(np.uint8 if low >= 0 else np.int16)
        codes: Array = whole.astype(np.uint8, copy=False)
        codes += zero_point % 256
        return codes

    return _in_runs(layer, np.float32, run, ratios)


def _in_runs(
    layer: Weighted, dtype: type, run: Callable[..., Array], *by_channel: Array
) -> Requantize:
    channels = len(layer.bias)
    positions = layer.output.size // channels
    repeats = next(
        (k for k in range(-(-_RUN // channels), positions) if not positions % k), positions
    )
    tiled = [np.tile(values, repeats) for values in by_channel]

    def requantize(accumulators: Array) -> Array:
        width = math.gcd(accumulators.size, repeats * channels)
        v = accumulators.astype(dtype, copy=False).reshape(-1, width)
        codes = run(v, *(values[:width] for values in tiled))
        return codes.view(layer.output.dtype).reshape(accumulators.shape)

    return requantize
