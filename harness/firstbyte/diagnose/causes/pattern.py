"""Where and how the bytes differ, for when no known fault explains them."""

from collections.abc import Iterator

import numpy as np

from ...model import Array


def describe(expected: Array, actual: Array) -> str:
    """Both are batches of one layer."""
    wrong = expected != actual
    clues = [
        *_places(wrong),
        *_values(expected[wrong].astype(np.int64), actual[wrong].astype(np.int64)),
    ]
    return "; ".join([f"{wrong.sum():,} of {wrong.size:,} values differ", *clues])


def _places(wrong: Array) -> Iterator[str]:
    shape, count = wrong.shape[1:], int(wrong.sum())
    if count < 4 or not shape:  # so few would fit any pattern by chance
        return
    anywhere = np.asarray(wrong.any(axis=0))
    image = len(shape) == 3
    if image and min(shape[:2]) > 2 and count >= 8 and not anywhere[1:-1, 1:-1].any():
        yield "only on the border"
    names = (
        ["row", "column", "channel"]
        if image
        else [f"axis {axis} index" for axis in range(len(shape))]
    )
    for axis, name in enumerate(names if len(shape) > 1 else ["output"]):
        size = shape[axis]
        hit = np.flatnonzero(np.moveaxis(anywhere, axis, 0).reshape(size, -1).any(axis=1))
        first, last = int(hit[0]), int(hit[-1])
        stride = int(np.gcd.reduce(np.diff(hit)))
        if first == last and size > 1:
            yield f"only {name} {first}"
        elif stride > 1 and float(stride) ** (len(hit) - 1) > 50:
            yield f"only {name}s {first}, {first + stride} and so on, every {stride}"
        elif ((last - first + 1) / size) ** count < 0.01:
            yield f"only {name}s {first} " + ("and up" if last == size - 1 else f"to {last}")


def _values(expected: Array, actual: Array) -> Iterator[str]:
    errors = actual - expected
    if len(errors) >= 4 and (actual == actual[0]).all():
        yield f"all are {actual[0]}, as if never written"
    elif (np.abs(errors) == 1).all():
        way = " too high" if (errors > 0).all() else " too low" if (errors < 0).all() else ""
        yield f"only off by one{way and ',' + way}"
    elif len(errors) >= 4 and len(flips := np.unique((actual ^ expected) & 0xFF)) == 1:
        yield f"always the same bits flipped, 0x{flips[0]:02x}"
    else:
        yield f"off by {errors.min():+} to {errors.max():+}"
