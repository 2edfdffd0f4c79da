"""A requantizer as a staircase: the accumulators at which its output steps up."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ...model import Array
from ...model.layers import Weighted
from ...model.tensor import code_range
from ...reference import Arithmetic
from ...reference.kernels.base import Requantize

INT32 = np.iinfo(np.int32)
_MOST_STEPS, _SIEVE_BITS = 255, 21


def first_reaching(requantize: Requantize, codes: Array) -> Array:
    """The lowest accumulator that gives each code or more. The channel is the last axis."""
    below = np.full(codes.shape, INT32.min)
    for bit in range(31, -1, -1):
        below += (requantize(below + (1 << bit)) < codes).astype(np.int64) << bit
    return below + 1


def _hashed(keys: Array) -> Array:
    return (keys * 0x61C8864680B583EB >> (64 - _SIEVE_BITS)) & ((1 << _SIEVE_BITS) - 1)


class Staircase:
    """Tables have a row for each step and a column for each channel.

    Channels with one ratio have the same steps, which count once.
    """

    def __init__(self, layer: Weighted, arithmetic: Arithmetic) -> None:
        self.layer, self.arithmetic = layer, arithmetic
        rule = layer.integer
        monotonic = replace(layer, integer=replace(rule, wraps=False)) if rule else layer
        self.requantize = arithmetic.requantizer(monotonic)

        self.weights = (
            layer.weights.reshape(len(layer.bias), -1).astype(np.int16) - layer.weight_zero_point
        )
        self.bias = layer.bias.astype(np.int64) * (not (rule and rule.bias_after))
        ends = np.subtract(code_range(layer.inputs[0].dtype), layer.inputs[0].zero_point)
        ups, downs = (
            np.sum(f(self.weights, 0), axis=1, dtype=np.int64) for f in (np.maximum, np.minimum)
        )
        self.lowest = (self.bias + ups * ends[0] + downs * ends[1]).clip(INT32.min, INT32.max)
        self.highest = (self.bias + ups * ends[1] + downs * ends[0]).clip(INT32.min, INT32.max)

        settings = (
            [rule.multipliers, rule.shifts, layer.bias * rule.bias_after]
            if rule
            else [layer.weight_scales]
        )
        by_channel = np.stack([np.resize(each, len(layer.bias)) for each in settings], axis=1)
        self.families: Array = np.unique(by_channel, axis=0, return_inverse=True)[1].ravel()

    @cached_property
    def edges(self) -> Array:
        """The accumulator on the upper side of each step. Wide outputs are sampled evenly."""
        low, high = self.layer.clamp
        codes = np.linspace(low + 1, high, min(high - low, _MOST_STEPS)).round().astype(np.int64)
        return first_reaching(self.requantize, np.tile(codes[:, None], len(self.families)))

    @cached_property
    def in_range(self) -> Array:
        """Where some input can reach both sides, as far as the weights' signs tell."""
        reached: Array = (self.lowest < self.edges) & (self.edges <= self.highest)
        return reached

    def keys(self, accumulators: Array) -> Array:
        """One number for an accumulator and its channel's family. The channel is the last axis."""
        keys: Array = (self.families << 33) + accumulators.astype(np.int64)
        return keys

    @cached_property
    def steps(self) -> Array:
        """The key of each step in range, sorted."""
        return np.unique(self.keys(self.edges)[self.in_range])

    def beside_steps(self, keys: Array) -> Array:
        """Those of the keys that lie beside a step, and a few more."""
        return keys[self._sieve[_hashed(keys)]]

    @cached_property
    def _sieve(self) -> Array:
        sieve = np.zeros(1 << _SIEVE_BITS, bool)
        sieve[_hashed(self.steps)] = sieve[_hashed(self.steps - 1)] = True
        return sieve

    def steps_hit(self, keys: Array) -> int:
        """Those with both their sides among these keys."""
        return int((np.isin(self.steps, keys) & np.isin(self.steps - 1, keys)).sum())

    def disputed(self, rival: Requantize) -> Array:
        """The keys beside a step, and in range, at which another requantizer gives another code.

        Two staircases that agree on both sides of every step agree everywhere in between.
        """
        sides = np.concatenate([self.edges - 1, self.edges, [self.lowest, self.highest]])
        sides = sides.clip(self.lowest, self.highest)
        return np.unique(self.keys(sides)[rival(sides) != self.requantize(sides)])
