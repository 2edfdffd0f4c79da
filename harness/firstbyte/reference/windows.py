"""Sliding windows over batches of HWC images, of any number type."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..model import Array, Window


def slide(images: Array, window: Window, fill: float) -> Array:
    """Every window, as a view: [image, row, column, kernel row, kernel column, channel]."""
    (top, bottom), (left, right) = window.padding
    if top or bottom or left or right:
        count, height, width, channels = images.shape
        shape = (count, top + height + bottom, left + width + right, channels)
        padded = np.full(shape, fill, images.dtype)
        padded[:, top : top + height, left : left + width] = images
        images = padded
    spans = sliding_window_view(images, window.span, axis=(1, 2))
    (stride_h, stride_w), (dilation_h, dilation_w) = window.stride, window.dilation
    taps = spans[:, ::stride_h, ::stride_w, :, ::dilation_h, ::dilation_w]
    return taps.transpose(0, 1, 2, 4, 5, 3)


def largest(images: Array, window: Window, lowest: float) -> Array:
    """The maximum of each window. Padding holds `lowest`, so it never wins."""
    taps = slide(images, window, lowest)
    # Rows first: their values lie side by side, which numpy is quickest at.
    result: Array = taps.max(axis=3).max(axis=3)
    return result
