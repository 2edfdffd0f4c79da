"""Anything that a case has several of, and may do with fewer: rows, channels, taps, layers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import FirstbyteError
from ...model import Array
from ..case import Case

MOST_CHUNKS = 16
"""With more than so many, only those at the two ends are tried, to keep the search short."""


@dataclass(frozen=True)
class Axis:
    size: int
    keep: Callable[[Array], Case]
    """The case with only these indices. It raises FirstbyteError if there is no such case."""
    focus: int | None = None
    """The index of the wrong byte, which must stay."""
    may_empty: bool = False


def shorten(current: Callable[[], Axis], attempt: Callable[[Case], Any]) -> None:
    """Drop ever smaller chunks. They are powers of two, which keeps a vector's tail a tail."""

    def keeps(axis: Axis, indices: Array) -> bool:
        if len(indices) == axis.size or not (len(indices) or axis.may_empty):
            return False
        if axis.focus is not None and axis.focus not in indices:
            return False
        try:
            case = axis.keep(indices)
        except FirstbyteError:
            return False
        return bool(attempt(case))

    axis = current()
    if keeps(axis, np.array([] if axis.may_empty else [axis.focus or 0], int)):
        return
    for bits in reversed(range(max(axis.size - 1, 0).bit_length())):
        chunk, stop = 1 << bits, axis.size
        while stop > 0:
            if keeps(axis, np.delete(np.arange(axis.size), slice(max(stop - chunk, 0), stop))):
                axis = current()
            elif stop > MOST_CHUNKS * chunk:
                stop = 2 * chunk
            stop = min(stop - chunk, axis.size)
