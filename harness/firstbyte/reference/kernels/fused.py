"""Requantizing as one multiply and add in floating point, wherever that is provably the same.

This is for speed alone. `rounding.py` is the definition, and a property test holds the two equal.
"""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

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


class _Line(NamedTuple):
    """floor(x × gain + lift + sign(x) × push), in units of the output, for each channel."""

    gains: Array
    lifts: Array
    pushes: Array


def fused(layer: Weighted, rounding: Rounding, ratios: Array, plain: Requantize) -> Requantize:
    """`plain`, or a quicker function that gives the same codes."""
    if np.dtype(layer.output.dtype).itemsize > 1:
        return plain
    if rounding == FLOAT32:
        return _float32(layer, ratios.astype(np.float32))
    # A subclass could do anything.
    if type(rounding) is not FixedPoint or (rounding.product, rounding.shift) not in _FUSIBLE:
        return plain
    multipliers, exponents = rounding.split(ratios)
    if rounding.shared_shift and exponents.max() > 0:  # its left shift can saturate
        return plain
    line = _both_stages(rounding, multipliers, exponents)
    quick = _fixed_point(layer, line)

    # With more fraction bits a product is rounded, which can only move a step by one accumulator.
    doubtful = (rounding.bits - 1 - exponents > _EXACT_BITS) & (multipliers > 0)
    if doubtful.any():
        probes = _around_steps(layer, line, doubtful)
        if (quick(probes.copy()) != plain(probes)).any():
            return plain
    return quick


def _both_stages(rounding: FixedPoint, multipliers: Array, exponents: Array) -> _Line:
    gains = np.ldexp(multipliers, exponents - rounding.bits + 1)
    half_step = np.ldexp(0.5, np.minimum(exponents, 0))  # half the last bit of the high product
    lifts, pushes = np.zeros((2, len(gains)))
    shifts_right = exponents < 0
    if rounding.product is shift_ties_up:
        lifts += half_step
    if rounding.shift is not shift_floor:
        lifts += 0.5 * (shifts_right | (rounding.product is None))
    if rounding.shift is shift_ties_away:  # which takes a whole step off what is negative
        pushes += half_step * shifts_right
    return _Line(gains, lifts - pushes, pushes)


def _around_steps(layer: Weighted, line: _Line, channels: Array) -> Array:
    """For each code, the first accumulator to give it and the one before, in these channels."""
    gains, lifts, pushes = (values[channels] for values in line)
    low, high = layer.clamp
    levels = np.arange(low, high + 1)[:, None] - layer.output.zero_point
    firsts = np.ceil((levels - lifts - np.sign(levels - 0.5) * pushes) / gains)
    probes = np.zeros((2, len(levels), len(channels)), np.int32)
    probes[..., channels] = np.clip([firsts, firsts - 1], -(2**31), 2**31 - 1)
    return probes


def _fixed_point(layer: Weighted, line: _Line) -> Requantize:
    low, high = layer.clamp
    signed = line.pushes.any() and low < layer.output.zero_point  # else all that is negative clamps
    # Counted from the lowest code, nothing is negative, and so the cast rounds down.
    lifts = line.lifts + (layer.output.zero_point - low) + (0 if signed else line.pushes)

    def run(v: Array, gain: Array, lift: Array, push: Array) -> Array:
        v *= gain
        if signed:
            v += np.copysign(push, v)
        v += lift
        codes = v.clip(0.0, float(high - low), out=v).astype(np.uint8)
        codes += low % 256
        return codes

    return _in_runs(layer, np.float64, run, line.gains, lifts, line.pushes)


def _float32(layer: Weighted, ratios: Array) -> Requantize:
    zero_point, half = layer.output.zero_point, np.float32(0.5)
    low, high = (np.float32(code - zero_point) for code in layer.clamp)

    @np.errstate(over="ignore")  # infinity saturates like any large value
    def run(v: Array, ratio: Array) -> Array:
        v *= ratio
        v += half if low >= 0 else np.copysign(half, v)
        whole = v.clip(low, high, out=v).astype(np.uint8 if low >= 0 else np.int16)
        codes = whole.astype(np.uint8, copy=False)
        codes += zero_point % 256
        return codes

    return _in_runs(layer, np.float32, run, ratios)


def _in_runs(
    layer: Weighted, dtype: type, run: Callable[..., Array], *by_channel: Array
) -> Requantize:
    """`run` gets rows of accumulators to overwrite, and `by_channel` as long as a row."""
    channels = len(layer.bias)
    positions = layer.output.size // channels
    divisors = (k for k in range(math.ceil(_RUN / channels), positions) if positions % k == 0)
    repeats = next(divisors, positions)
    tiled = [np.tile(values, repeats) for values in by_channel]

    def requantize(accumulators: Array) -> Array:
        width = math.gcd(accumulators.size, repeats * channels)
        v: Array = accumulators.astype(dtype, copy=False).reshape(-1, width)
        codes = run(v, *(values[:width] for values in tiled))
        return codes.view(layer.output.dtype).reshape(accumulators.shape)

    return requantize
