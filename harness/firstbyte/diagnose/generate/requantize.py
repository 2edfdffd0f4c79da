"""Scales and biases that put a weighted layer's accumulators where requantizers go wrong."""

from typing import Any, TypeVar, get_args

import numpy as np
from msgspec.structs import replace

from ...model import Array
from ...model.layers import IntegerScale, Weighted
from ...model.layers.weighted import IntegerRounding
from ...reference.kernels.weighted import accumulating
from ..aim.staircase import INT32, first_reaching
from .dice import Dice
from .draft import Draft

W = TypeVar("W", bound=Weighted)


def calibrated(draft: Draft, kind: type[W], **fields: Any) -> W:
    """In each channel, the bias puts one accumulator just below or just above a step."""
    dice, (source,), output = draft.dice, fields["inputs"], fields["output"]
    unscaled = IntegerScale(np.ones(1, np.int32), np.zeros(1, np.int32))
    low, high = clamp = draft.clamp(output)
    layer = kind(**fields, weight_scales=np.ones(1, np.float32), integer=unscaled, clamp=clamp)
    channels = len(layer.bias)
    sums = accumulating(layer, np.asarray)(draft.codes[source.name]).astype(np.int64)
    pivots = sums[dice.bulk.integers(len(sums), size=channels), np.arange(channels)]
    spread = max(np.abs(sums - pivots).mean(), 1)

    # A tiny ratio takes large accumulators, on which the last bits of a multiplier show.
    aim = dice.pick("spread", "spread", "spread", "tiny", "tiny", "steep", "overflow")
    ratio = min((high - low) / spread / dice.pick(8, 16, 5), 2**10)
    if aim == "tiny":
        ratio = min(ratio, (high - low) * 2.0 ** -dice.between(14, 31))
    elif aim == "steep":
        ratio = dice.pick(4 * ratio, 4 * ratio, 2.0 ** dice.between(0, 33))
    elif aim == "overflow":
        ratio = dice.pick(2.0**-25, 2.0**-24, 2.0**-31, 2.0**-33, ratio, 3)
    ratios = _ratios(dice, ratio, channels if dice.one_in(2) else 1, source.dtype)
    scales = (ratios * output.scale / source.scale).astype(np.float32)
    rule = _integer_scale(dice, ratios) if output.dtype == "int32" or dice.one_in(8) else None
    layer = replace(layer, weight_scales=scales, integer=rule)

    margin = (high - low) // 4 * (aim == "spread")
    codes = dice.bulk.integers(low + 1 + margin, high + 1 - margin, channels)
    if rule and rule.bias_after:
        bias = codes - output.zero_point - np.rint(pivots * ratios).astype(np.int64)
    elif aim == "overflow":
        bias = dice.bulk.choice([INT32.min, INT32.max], channels) - pivots
    else:
        plain = replace(layer, integer=replace(rule, wraps=False)) if rule else layer
        steps = first_reaching(draft.arithmetic.requantizer(plain), codes)
        bias = steps - dice.bulk.integers(2, size=channels) - pivots
    return replace(layer, bias=bias.astype(np.int32))


def _ratios(dice: Dice, ratio: float, count: int, dtype: str) -> Array:
    """Powers of two and their small multiples give exact ties, and a hair below one a carry."""
    if dtype == "uint8" and not dice.one_in(6):
        count = 1
    octaves = dice.pick(1, 2, 2, 12)
    powers = 2.0 ** (np.floor(np.log2(ratio)) - dice.bulk.integers(octaves, size=count))
    fractions = dice.pick([1], [1, 1.25, 1.5, 1.75, 1 - 2**-24, 1 - 2**-17], *[None] * 3)
    ratios: Array = powers * (
        dice.bulk.choice(fractions, count) if fractions else dice.bulk.uniform(1, 2, count)
    )
    return ratios


def _integer_scale(dice: Dice, ratios: Array) -> IntegerScale:
    bits = dice.pick(1, 8, 15, 31)
    shifts = (bits - np.frexp(ratios)[1]).clip(0, 62)
    return IntegerScale(
        np.ldexp(ratios, shifts).clip(0, INT32.max).astype(np.int32),
        shifts.astype(np.int32),
        dice.pick(*get_args(IntegerRounding)),
        wraps=dice.one_in(4),
        bias_after=dice.one_in(4),
    )
