"""Sliding windows over batches of HWC images, of any number type."""

from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..model import Array, Window


def pad(images: Array, window: Window, fill: float) -> Array:
    (top, bottom), (left, right) = window.padding
    if not (top or bottom or left or right):
        return images
    count, height, width, channels = images.shape
    shape = (count, top + height + bottom, left + width + right, channels)
    padded = np.full(shape, fill, images.dtype)
    padded[:, top : top + height, left : left + width] = images
    return padded


def slide(padded: Array, window: Window) -> Array:
    """Every window, as a view: [image, row, column, kernel row, kernel column, channel]."""
    count, height, width, channels = padded.shape
    (tall, wide), (down, across) = window.span, window.stride
    rows, columns = (height - tall) // down + 1, (width - wide) // across + 1
    image, row, column, channel = padded.strides
    between_windows = row * down, column * across
    between_taps = row * window.dilation[0], column * window.dilation[1]
    return as_strided(
        padded,
        shape=(count, rows, columns, *window.kernel, channels),
        strides=(image, *between_windows, *between_taps, channel),
        writeable=False,
    )


def output_rows(padded: Array, window: Window, dtype: type) -> Array:
    """Each tap's values for a whole output row in one run: [image, row, kernel row, kernel column,
    column and channel]."""
    (height, width), (down, across) = window.kernel, window.stride
    if across == 1:
        taps = slide(padded.astype(dtype), window).transpose(0, 1, 3, 4, 2, 5)
        return taps.reshape(*taps.shape[:4], -1)
    # A stride breaks the runs up, so gather the columns that each kernel column reads.
    one_row = Window((1, width), (1, across), window.dilation)
    gathered: Array = slide(padded, one_row).transpose(0, 1, 3, 4, 2, 5).astype(dtype, order="C")
    lines = gathered.reshape(*padded.shape[:2], width, -1)
    return slide(lines, Window((height, width), (down, 1), (window.dilation[0], 1)))[:, :, 0]


def fold(combine: np.ufunc, images: Array, window: Window, fill: float) -> Array:
    """Combine the values of each window, with `fill` in the padding."""
    taps = slide(pad(images, window, fill), window)
    # Across kernel rows, then columns. numpy's own reductions are several times slower here.
    for _ in range(2):
        taps = reduce(combine, np.moveaxis(taps, 3, 0))
    return taps


def largest(images: Array, window: Window, lowest: float) -> Array:
    """The maximum of each window. Padding holds `lowest`, so it never wins."""
    return fold(np.maximum, images, window, lowest)


def im2col(windows: Array) -> Array:
    """A matrix with a row for each window. It is copied along whichever axis runs longest."""
    count, rows, columns, _, kernel_columns, channels = windows.shape
    if columns > kernel_columns * channels:
        return windows.transpose(3, 4, 5, 0, 1, 2).reshape(-1, count * rows * columns).T
    return windows.reshape(count * rows * columns, -1)
