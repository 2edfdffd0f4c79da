"""Numbers, arrays and windows, from the forms that users write."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...errors import FirstbyteError, unknown
from ..tensor import Array, Tensor, code_range, format_shape
from ..window import Pair, Window

Size = int | Sequence[int]
"""One number for both axes, or (rows, columns)."""
Padding = str | int | Sequence[Size]
""""same", "valid", one number, (rows, columns), or ((top, bottom), (left, right))."""


def window_on(
    image: Tensor, kernel: Size, stride: Size, dilation: Size, padding: Padding
) -> Window:
    window = Window(pair(kernel), pair(stride), pair(dilation))
    if not isinstance(padding, str):
        rows, columns = _both(padding)
        sides = pair(rows), pair(columns)
    elif padding.lower() == "same":
        sides = window.same_padding(image)
    elif padding.lower() == "valid":
        sides = window.padding
    else:
        raise unknown("padding", padding, ["same", "valid", "numbers"])
    return Window(window.kernel, window.stride, window.dilation, sides)


def _both(value: Any) -> tuple[Any, Any]:
    if np.isscalar(value):
        return value, value
    if len(value) != 2:
        raise FirstbyteError(f"Give one number or a pair, not {value!r}.")
    return value[0], value[1]


def pair(value: Size) -> Pair:
    first, second = _both(value)
    return whole(first), whole(second)


def whole(value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise FirstbyteError(f"Expected an integer, not {value!r}.") from None


def integers(layer: str, what: str, values: ArrayLike, dtype: str) -> Array:
    """Whole numbers of any type, such as the floats that np.round gives."""
    array, (low, high) = np.asarray(values), code_range(dtype)
    fits = array.dtype.kind in "iuf" and array.size and low <= array.min().item()
    if not fits or array.max().item() > high or (array != array.astype(dtype)).any():
        raise FirstbyteError(
            f"{layer}: the {what} ({format_shape(array.shape) or 'one'} {array.dtype}) must be "
            f"integers that fit {dtype}. For float weights use firstbyte.Quantizer."
        )
    return array.astype(dtype)


def from_end(axis: int, tensor: Tensor) -> int:
    """An axis as the layers count them."""
    rank = len(tensor.shape)
    if not -rank <= whole(axis) < rank:
        raise FirstbyteError(f"{tensor.name} is {format_shape(tensor.shape)}, with no axis {axis}.")
    return whole(axis) % rank - rank
