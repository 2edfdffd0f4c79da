"""A named activation tensor and its quantization."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import force_setattr
from numpy.typing import ArrayLike, NDArray

from ..errors import FirstbyteError, unknown

Array = NDArray[Any]

CLASS = "class"
"""Stands for the class that a target picks, wherever a layer's name can."""

DTYPES = ("int8", "uint8", "int16", "uint16", "int32")
MAX_AXES = 6
MAX_VALUES = 1 << 26
_NAME = re.compile(r"\w[\w.-]{0,63}", re.ASCII)


def format_shape(shape: Sequence[int]) -> str:
    return "×".join(map(str, shape))


def long_axes(shape: Sequence[int]) -> list[int]:
    """A shape without its axes of length 1, which change no byte."""
    return [size for size in shape if size != 1]


def with_rank(shape: Sequence[int], rank: int) -> tuple[int, ...]:
    """Add leading axes of length 1."""
    return (1,) * (rank - len(shape)) + tuple(shape)


def float32_scales(scales: ArrayLike, owner: str) -> Array:
    """Round scales to float32, which is how every target is given them."""
    with np.errstate(over="ignore"):
        rounded = np.asarray(scales, np.float32)
    if not (np.isfinite(rounded) & (rounded > 0)).all():
        raise FirstbyteError(f"{owner}: a scale must be positive and finite in float32.")
    return rounded


def code_range(dtype: str) -> tuple[int, int]:
    if dtype not in DTYPES:
        raise unknown("activation type", dtype, DTYPES)
    limits = np.iinfo(dtype)
    return int(limits.min), int(limits.max)


class Tensor(Struct, frozen=True, forbid_unknown_fields=True):
    """One input's worth of codes, where real = scale × (code − zero_point). Images are HWC."""

    name: str
    shape: tuple[int, ...]
    dtype: str
    scale: float
    zero_point: int

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name) or self.name.lower() == CLASS:
            raise FirstbyteError(
                f"{self.name!r} cannot name a layer. Names become file names: use up to 64 "
                f"letters, digits, '_', '-' and '.', and not {CLASS!r}."
            )
        if not 1 <= len(self.shape) <= MAX_AXES or min(self.shape) < 1 or self.size > MAX_VALUES:
            raise FirstbyteError(
                f"{self.name} cannot have shape {self.shape}. "
                f"A tensor has 1 to {MAX_AXES} axes and 1 to {MAX_VALUES:,} values."
            )
        low, high = code_range(self.dtype)
        if not low <= self.zero_point <= high:
            raise FirstbyteError(f"{self.name}: zero point {self.zero_point} is not {self.dtype}.")
        force_setattr(self, "scale", float(float32_scales(self.scale, self.name)))

    @property
    def quantization(self) -> tuple[str, float, int]:
        return self.dtype, self.scale, self.zero_point

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * np.dtype(self.dtype).itemsize

    def quantize(self, real: ArrayLike) -> Array:
        """The nearest codes to real values, ties away from zero, saturating."""
        scaled = np.asarray(real, np.float32) / np.float32(self.scale)
        if np.isnan(scaled).any():
            raise FirstbyteError(f"{self.name}: NaN cannot be quantized.")
        rounded = np.trunc(scaled + np.copysign(0.5, scaled, dtype=np.float64))
        codes: Array = np.clip(rounded + self.zero_point, *code_range(self.dtype))
        return codes.astype(self.dtype)

    def dequantize(self, codes: ArrayLike) -> Array:
        return (np.asarray(codes, np.float32) - self.zero_point) * np.float32(self.scale)
