"""The ways to multiply integers by a ratio of scales, and round."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..model import Array
from . import fixed_point
from .fixed_point import Integers, away, saturate, shift_ties_away, shift_ties_up

Scale = Callable[[Array], Array]
"""From int32 values, held as int64 and channels last, to whole numbers in any exact type."""

Shift = Callable[[Array, Integers], Array]


@dataclass(frozen=True, kw_only=True, eq=False)
class Rounding(ABC):
    precision: Literal["float64", "mixed", "float32"] = "float64"
    """Of the ratio. "mixed" rounds the product of two scales to float32, but not the quotient."""

    def ratio(self, a: ArrayLike, b: ArrayLike, output: float) -> Array:
        """a × b / output, of scales that are stored as float32."""
        product = np.multiply(a, b, dtype=np.float64 if self.precision == "float64" else np.float32)
        kind = np.float32 if self.precision == "float32" else np.float64
        return np.asarray(np.divide(product, output, dtype=kind), np.float64)

    @abstractmethod
    def scaler(self, ratios: Array) -> Scale:
        """For one ratio, or one for each channel."""


@dataclass(frozen=True)
class FixedPoint(Rounding):
    """Multiply by an integer, round the product to its high part, then round a shift."""

    product: Shift | None = shift_ties_up
    """None keeps the whole product, so that there is one rounding."""
    shift: Shift = shift_ties_away
    bits: int = 32
    """Of the signed multiplier."""
    shared_shift: bool = False
    """Whether all channels take the largest exponent."""

    def split(self, ratios: Array) -> tuple[Array, Array]:
        """(M, e) with ratio ≈ M × 2**(e − bits + 1)."""
        if self.bits == 32 and not self.shared_shift:
            return fixed_point.quantize_multiplier(ratios)
        exponents = np.frexp(ratios)[1].astype(np.int64)
        if self.shared_shift:
            exponents = np.full_like(exponents, exponents.max())
        multipliers = away(np.ldexp(ratios, self.bits - 1 - exponents)).astype(np.int64)
        return fixed_point.limit_shift(saturate(multipliers, self.bits), exponents)

    def scaler(self, ratios: Array) -> Scale:
        return self.integer_scaler(*self.split(ratios))

    def integer_scaler(self, multipliers: Array, exponents: Array) -> Scale:
        left, right = np.maximum(exponents, 0), np.maximum(-exponents, 0)

        def scale(x: Array) -> Array:
            x = x.astype(np.int64, copy=False)
            products = (saturate(x << left) if left.any() else x) * multipliers
            if self.product is None:
                return self.shift(products, self.bits - 1 + right)
            return self.shift(self.product(products, self.bits - 1), right)

        return scale


@dataclass(frozen=True)
class FloatingPoint(Rounding):
    dtype: Literal["float32", "float64"]
    to_whole: Callable[[Array], Array]

    def scaler(self, ratios: Array) -> Scale:
        factors = ratios.astype(self.dtype)

        @np.errstate(over="ignore")  # infinity saturates like any large value
        def scale(x: Array) -> Array:
            return self.to_whole(x.astype(self.dtype, copy=False) * factors)

        return scale


@dataclass(frozen=True)
class Lanes(Rounding):
    """Vector code rounds the whole groups of channels one way, and scalar code the rest."""

    width: int
    vector: Rounding
    scalar: Rounding

    def scaler(self, ratios: Array) -> Scale:
        vector, scalar = self.vector.scaler(ratios), self.scalar.scaler(ratios)
        return lambda x: self.blend(vector(x), scalar(x))

    def blend(self, vector: Array, scalar: Array) -> Array:
        """Each channel from the way in which it is rounded."""
        channels = vector.shape[-1]
        return np.where(np.arange(channels) < channels - channels % self.width, vector, scalar)


def add_half_and_truncate(v: Array) -> Array:
    """The usual C idiom. In float32 the sum is itself rounded, so 0.49999997 gives 1."""
    return np.trunc(v + np.copysign(v.dtype.type(0.5), v))


FLOAT32 = FloatingPoint("float32", add_half_and_truncate, precision="float32")
DOUBLE = FixedPoint()
DOUBLE_UP = FixedPoint(shift=shift_ties_up)
SINGLE = FixedPoint(product=None, shift=shift_ties_up)
