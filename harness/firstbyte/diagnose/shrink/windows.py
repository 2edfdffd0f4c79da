"""Fewer positions and a smaller kernel, for a layer that slides a window."""

from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...errors import FirstbyteError
from ...model import Array
from ...model.layers import Weighted
from ..case import Case
from .axis import Axis
from .piece import Piece


def position_axes(piece: Piece) -> list[Axis]:
    """The images of a stack, then the output's rows and columns."""
    layer, codes = piece.layer, piece.codes
    shape = (1, *layer.window.output_shape(layer.inputs[0], layer.output.shape[-1]))[-4:]
    return [
        Axis(shape[0], lambda kept: piece.remade(codes[:, kept.squeeze()]), piece.focus(0, *shape)),
        *(
            Axis(shape[1 + a], partial(_cropped, piece, a, None), piece.focus(1 + a, *shape))
            for a in (0, 1)
        ),
    ]


def kernel_axes(piece: Piece) -> list[Axis]:
    return [Axis(piece.layer.window.kernel[a], partial(_cropped, piece, a)) for a in (0, 1)]


def _cropped(piece: Piece, axis: int, taps: Array | None, places: Array | None = None) -> Case:
    """Along rows or columns: only these taps of the kernel, or these places of the output.

    The input is cut to what they read, and whatever of that lay in the padding stays padding.
    """
    layer, window = piece.layer, piece.layer.window
    first_tap, last_tap = _ends(taps, window.kernel[axis])
    first, last = _ends(places, window.output_shape(layer.inputs[0], 1)[axis - 3])
    stride, dilation, (before, _) = window.stride[axis], window.dilation[axis], window.padding[axis]
    start = first * stride + first_tap * dilation - before
    stop = last * stride + last_tap * dilation - before + 1
    codes, size = piece.codes, piece.codes.shape[axis - 3]
    if stop <= 0 or start >= size:  # it reads only padding, for which zero points can stand
        codes = np.full_like(codes.take([0] * (stop - start), axis - 3), layer.inputs[0].zero_point)
        start, stop, size = 0, stop - start, stop - start

    def setting(pair: tuple[Any, Any], value: object) -> tuple[Any, Any]:
        return (pair[0], value) if axis else (value, pair[1])

    changes = {
        "window": replace(
            window,
            kernel=setting(window.kernel, last_tap - first_tap + 1),
            padding=setting(window.padding, (max(-start, 0), max(stop - size, 0))),
        )
    }
    if isinstance(layer, Weighted):
        changes["weights"] = layer.weights.take(range(first_tap, last_tap + 1), 1 + axis)
    return piece.remade(codes.take(range(max(start, 0), min(stop, size)), axis - 3), **changes)


def _ends(indices: Array | None, size: int) -> tuple[int, int]:
    if indices is None:
        return 0, size - 1
    if indices[-1] - indices[0] >= len(indices):
        raise FirstbyteError("A window cannot skip rows or columns.")
    return int(indices[0]), int(indices[-1])
