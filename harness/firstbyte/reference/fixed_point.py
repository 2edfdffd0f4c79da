"""The integer operations that TensorFlow Lite's kernels are made of. All are exact in int64."""

import numpy as np
from numpy.typing import ArrayLike

from ..model import Array

Integers = Array | int


def away(real: ArrayLike) -> Array:
    """The nearest whole number, ties away from zero."""
    whole = np.trunc(real)
    with np.errstate(invalid="ignore"):  # infinity stays as it is
        return whole + np.sign(real) * (np.abs(real - whole) >= 0.5)


def saturate(x: Array, bits: int = 32) -> Array:
    return np.clip(x, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def shift_floor(x: Array, bits: Integers) -> Array:
    """Divide by 2**bits, rounding down: a plain arithmetic shift."""
    return x >> bits


def shift_truncate(x: Array, bits: Integers) -> Array:
    """Divide by 2**bits, rounding toward zero."""
    return np.sign(x) * (np.abs(x) >> bits)


def shift_ties_up(x: Array, bits: Integers) -> Array:
    """Divide by 2**bits, rounding halves toward +∞."""
    return (x + ((1 << bits) >> 1)) >> bits


def shift_ties_away(x: Array, bits: Integers) -> Array:
    """Divide by 2**bits, rounding halves away from zero."""
    return np.sign(x) * shift_ties_up(np.abs(x), bits)


def shift_ties_even(x: Array, bits: Integers) -> Array:
    """Divide by 2**bits, rounding halves to the even neighbour."""
    up = shift_ties_up(x, bits)
    is_tie = 2 * ((up << bits) - x) == 1 << bits
    return up - (up & 1) * is_tie


def shift_nudged(x: Array, bits: Integers) -> Array:
    """Add a half toward the sign of x, then shift, where TensorFlow Lite divides."""
    half = (1 << bits) >> 1
    return (x + np.where(x >= 0, half, 1 - half)) >> bits


def high_product(a: Array, b: Integers) -> Array:
    """The product of two Q31 numbers."""
    return shift_ties_up(a * b, 31)


def quantize_multiplier(ratios: ArrayLike) -> tuple[Array, Array]:
    """(M, e) with ratio ≈ M × 2**(e − 31), as TensorFlow Lite's QuantizeMultiplier."""
    fractions, exponents = np.frexp(np.asarray(ratios, np.float64))
    multipliers = away(fractions * 2**31).astype(np.int64)
    carry = multipliers == 2**31
    return limit_shift(multipliers >> carry, exponents.astype(np.int64) + carry)


def limit_shift(multipliers: Array, exponents: Array) -> tuple[Array, Array]:
    """A tiny ratio is 0. A huge one saturates every output, however far it shifts."""
    kept = exponents >= -31
    return multipliers * kept, np.minimum(exponents, 30) * kept


_EXP_OF_BIT = 1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242
"""exp(−1/4), exp(−1/2), exp(−1) and so on, in Q31."""


def exp(a: Array, fraction_bits: int) -> Array:
    """The exponential of a ≤ 0, in Q31: a polynomial around −1/8, times whole quarters."""
    quarter = 1 << (fraction_bits - 2)
    part = a % quarter - quarter
    t = (part << (31 - fraction_bits)) + 2**28
    square = high_product(t, t)
    cubic = shift_ties_away(high_product(square, square), 2) + high_product(square, t)
    higher = shift_ties_away(high_product(cubic, 715827883) + square, 1)
    value = 1895147668 + high_product(t + higher, 1895147668)
    for bit, factor in enumerate(_EXP_OF_BIT):
        value = np.where((part - a) & (quarter << bit), high_product(value, factor), value)
    return np.where(a == 0, 2**31 - 1, value)


def reciprocal(b: Array) -> Array:
    """1 / b in Q29, for b from 1/2 to 1 in Q31, by three Newton steps."""
    value = 1515870810 + high_product(b, -1010580540)
    for _ in range(3):
        value = value + saturate(4 * high_product(value, 2**29 - high_product(b, value)))
    return value
