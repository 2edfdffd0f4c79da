"""The choices that make a network. Hypothesis draws each, and shrinks it toward the first."""

from functools import cache
from typing import TypeVar

import numpy as np
from hypothesis import strategies as st

from ...model import Array, Tensor
from ...model.tensor import code_range

T = TypeVar("T")

WIDTHS = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65)
"""On and beside the widths of tiles and vectors."""

_integers = cache(st.integers)


class Dice:
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw
        self.bulk = np.random.default_rng(self.between(0, 2**32 - 1))
        """For arrays and fractions, which would be slow to draw and no simpler when shrunk."""

    def between(self, low: int, high: int) -> int:
        return self._draw(_integers(low, high)) if low < high else low

    def pick(self, *options: T) -> T:
        return options[self.between(0, len(options) - 1)]

    def one_in(self, times: int) -> bool:
        return self.between(1, times) == times

    def width(self, most: int = WIDTHS[-1]) -> int:
        return self.pick(*(width for width in WIDTHS if width <= max(most, 1)))

    def shape(self, rank: int, most: int = 600) -> tuple[int, ...]:
        """Of at most so many values."""
        sizes = [self.width(most)]
        for _ in range(rank - 1):
            most //= sizes[0]
            sizes.insert(0, self.between(1, min(most, 9)))
        return tuple(sizes)

    def scale(self) -> float:
        """A power of two, under which ties are exact, or not. Most are like a real model's."""
        power = self.between(-20, 5) if self.one_in(12) else -self.between(2, 8)
        return 2.0**power * self.pick(1, *self.bulk.uniform(0.5, 1, 2).tolist())

    def zero_point(self, dtype: str) -> int:
        low, high = code_range(dtype)
        middle = (low + high + 1) // 2
        if dtype == "int32":  # near its ends, nearly every output would saturate
            low, high = -128, 127
        return self.pick(middle, middle - 1, low, high, *self.bulk.integers(low, high, 3).tolist())

    def codes(self, tensor: Tensor, count: int, reach: int | None = None) -> Array:
        """A batch for a model's input, mostly within `reach` of its zero point."""
        low, high = code_range(tensor.dtype)
        if reach and not self.one_in(4):
            low, high = max(low, tensor.zero_point - reach), min(high, tensor.zero_point + reach)
        return self.values((count, *tensor.shape), low, high, tensor.zero_point, tensor.dtype)

    def values(self, shape: tuple[int, ...], low: int, high: int, zero: int, dtype: str) -> Array:
        """Uniform, small, sparse, at both ends of the range, or crowded at one."""
        style = self.pick(*["uniform"] * 4, "small", "small", "sparse", "ends", "low", "high")
        values = self.bulk.integers(low, high + 1, shape)
        if style == "small":
            values = zero + values % 7 - 3
        elif style == "sparse":
            values = np.where(self.bulk.random(shape) < 0.2, values, zero)
        elif style == "ends":
            values = np.where(values & 1, low, high)
        elif style != "uniform":
            nudges = values % 4 // 3
            values = low + nudges if style == "low" else high - nudges
        return values.clip(low, high).astype(dtype)
