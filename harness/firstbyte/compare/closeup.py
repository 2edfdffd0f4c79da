"""A diverging layer in a few kilobytes: enough to draw it from a `Result` alone."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ..model import Array
from ..model.tensor import DTYPES, long_axes, with_rank

THUMBNAIL_SIDE, MAP_SIDE, CHANNELS, BARS = 80, 64, 512, 10
HEX_ROW, HEX_ROWS = 16, 4


class Thumbnail(Struct, frozen=True):
    height: int
    width: int
    pixels: bytes
    """Grey or RGB, stretched to the full range."""

    def __post_init__(self) -> None:
        if len(self.pixels) not in (self.height * self.width, 3 * self.height * self.width):
            raise ValueError("a thumbnail's pixels do not fit its size")


class HeatMap(Struct, frozen=True):
    """The share of values that differ, in cells that each cover `step` rows and columns."""

    width: int
    step: tuple[int, int]
    peak: float
    cells: bytes
    """Row by row. 255 is the peak, and 0 means that nothing differs."""

    def __post_init__(self) -> None:
        if min(self.width, *self.step, len(self.cells)) < 1 or len(self.cells) % self.width:
            raise ValueError("a map's cells do not fit its size")


class Bar(Struct, frozen=True):
    low: int
    high: int
    values: int
    """Those for which b − a is from `low` to `high`, and not 0."""


class Closeup(Struct, frozen=True):
    shape: tuple[int, ...]
    dtype: str
    thumbnail: Thumbnail | None
    """Of the first input that differs."""
    start: int
    a: bytes
    b: bytes
    """Both targets' bytes on that input, from the offset `start`."""
    inputs: int
    """How many of the inputs that differ the rest is drawn from."""
    by_position: HeatMap | None
    by_channel: HeatMap
    histogram: list[Bar]

    def __post_init__(self) -> None:
        if self.dtype not in DTYPES or min(self.shape, default=0) < 1 or not self.histogram:
            raise ValueError("a close-up is not of a layer")


def closeup(given: Array, differing: Sequence[tuple[Array, Array]], offset: int) -> Closeup:
    """`given` is the input on which the first of the `differing` codes differ, at `offset`."""
    a, b = map(np.stack, zip(*differing, strict=True))
    wrong = a != b
    *rows, columns, channels = with_rank(a.shape[1:], 3)
    shares = wrong.mean(axis=0).reshape(-1, columns, channels)
    start = max(offset // HEX_ROW - 1, 0) * HEX_ROW
    shown = slice(start, start + HEX_ROWS * HEX_ROW)
    return Closeup(
        shape=a.shape[1:],
        dtype=a.dtype.name,
        thumbnail=_thumbnail(given),
        start=start,
        a=a[0].tobytes()[shown],
        b=b[0].tobytes()[shown],
        inputs=len(a),
        by_position=_heat(shares.mean(axis=2), MAP_SIDE) if math.prod(rows) * columns > 1 else None,
        by_channel=_heat(shares.mean(axis=(0, 1))[None], CHANNELS),
        histogram=_histogram(b[wrong].astype(np.int64) - a[wrong]),
    )


def _reduced(image: Array, side: int) -> tuple[Array, tuple[int, int]]:
    """Means over blocks, so that neither of the first two axes is longer than `side`."""
    down, across = (math.ceil(size / side) for size in image.shape[:2])
    for step in down, across:
        starts = np.arange(0, len(image), step)
        sizes = np.diff(starts, append=len(image))
        image = (np.add.reduceat(image, starts, dtype=np.float64).T / sizes).T.swapaxes(0, 1)
    return image, (down, across)


def _heat(shares: Array, side: int) -> HeatMap:
    cells, step = _reduced(shares, side)
    levels = np.ceil(cells / cells.max() * 255).astype(np.uint8)
    return HeatMap(cells.shape[1], step, float(cells.max()), levels.tobytes())


def _thumbnail(codes: Array) -> Thumbnail | None:
    image = codes.reshape(with_rank(long_axes(codes.shape), 2))
    if image.ndim == 3 and len(image) == 3:  # channels first
        image = np.moveaxis(image, 0, 2)
    if image.ndim > 2 and image.shape[2:] != (3,):
        image = image.reshape(*image.shape[:2], -1).mean(axis=2)
    image, _ = _reduced(image, THUMBNAIL_SIDE)
    if not (span := np.ptp(image)):
        return None
    pixels = np.rint((image - image.min()) / span * 255).astype(np.uint8)
    return Thumbnail(image.shape[0], image.shape[1], pixels.tobytes())


def _histogram(errors: Array) -> list[Bar]:
    """The same bars on both sides of 0, so that a bias shows."""
    reach = max(int(np.abs(errors).max()), 3)
    width = math.ceil(reach / BARS)
    highs = range(width, reach + width, width)
    below, above = (
        np.bincount((side - 1) // width, minlength=len(highs)).tolist()
        for side in (-errors[errors < 0], errors[errors > 0])
    )
    negative = [Bar(-high, width - high - 1, n) for high, n in zip(highs, below, strict=True)]
    positive = [Bar(high - width + 1, high, n) for high, n in zip(highs, above, strict=True)]
    return negative[::-1] + positive
