"""The order in memory of an image's three axes, slowest first. A model's own is "hwc"."""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import Literal

import numpy as np

from ..model import Array
from ..model.tensor import with_rank

Layout = Literal["hwc", "chw", "hcw", "whc", "wch", "cwh"]


def stored_shape(shape: Sequence[int], layout: Layout) -> tuple[int, ...]:
    """With fewer than three axes, a tensor has only the last of h, w and c."""
    *stack, height, width, channels = with_rank(shape, 3)
    lengths = {"h": height, "w": width, "c": channels}
    return *stack, *(lengths[axis] for axis in _axes(shape, layout))


def to_stored(codes: Array, shape: Sequence[int], layout: Layout) -> Array:
    """From the model's order, for one tensor of this shape or a batch."""
    stored: Array = np.einsum(f"...{_axes(shape, 'hwc')}->...{_axes(shape, layout)}", codes)
    return stored


def from_stored(values: Array, shape: Sequence[int], layout: Layout) -> Array:
    stored = values.reshape(stored_shape(shape, layout))
    codes: Array = np.einsum(f"...{_axes(shape, layout)}->...{_axes(shape, 'hwc')}", stored)
    return codes


def same_order(a: Sequence[int], b: Sequence[int]) -> bool:
    """Whether one shape is the other with some axes merged, as in a flat array."""
    x, y = ({1, *accumulate(shape, mul)} for shape in (a, b))
    return x <= y or y <= x


def _axes(shape: Sequence[int], layout: Layout) -> str:
    return "".join(axis for axis in layout if axis in "hwc"[-len(shape) :])
