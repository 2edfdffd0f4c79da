"""Sliding windows over batches of HWC images, of any number type."""

from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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
    spans = sliding_window_view(padded, window.span, axis=(1, 2))
    (stride_h, stride_w), (dilation_h, dilation_w) = window.stride, window.dilation
    taps = spans[:, ::stride_h, ::stride_w, :, ::dilation_h, ::dilation_w]
    return taps.transpose(0, 1, 2, 4, 5, 3)


def largest(images: Array, window: Window, lowest: float) -> Array:
    """The maximum of each window. Padding holds `lowest`, so it never wins."""
    taps = slide(pad(images, window, lowest), window)
    # Across kernel rows, then columns. numpy's own max() is several times slower on such axes.
    for _ in range(2):
        taps = reduce(np.maximum, np.moveaxis(taps, 3, 0))
    return taps


def im2col(windows: Array) -> Array:
    """A matrix with a row for each window. It is copied along whichever axis runs longest."""
    count, rows, columns, _, kernel_columns, channels = windows.shape
    if columns > kernel_columns * channels:
        return windows.transpose(3, 4, 5, 0, 1, 2).reshape(-1, count * rows * columns).T
    return windows.reshape(count * rows * columns, -1)
