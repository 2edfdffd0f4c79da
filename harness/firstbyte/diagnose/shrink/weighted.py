"""Fewer channels and taps, for a layer that multiplies and accumulates."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from ...model import Array
from ...model.layers import Conv, Dense, Depthwise
from ...reference.kernels.weighted import accumulating
from ..case import Case
from .axis import Axis
from .piece import Piece, dense_shape
from .values import code_axes, nonzero
from .windows import kernel_axes, position_axes


def weighted_axes(piece: Piece) -> list[Axis]:
    """First down to one output byte, then to the fewest taps."""
    layer = piece.layer
    is_dense = isinstance(layer, Dense)
    depth = 1 if isinstance(layer, Depthwise) else layer.weights.shape[-1]
    groups = 1 if is_dense else layer.inputs[0].shape[-1] // depth
    filters = np.arange(len(layer.bias)).reshape(groups, -1)
    reads = np.arange(groups * depth).reshape(groups, depth)
    codes = piece.codes
    if is_dense:
        codes = codes.reshape(len(codes), *dense_shape(layer.rows, depth))

    def fewer_groups(kept: Array) -> Case:
        changes = _filters(layer, filters[kept].ravel())
        changes |= {"groups": len(kept)} if isinstance(layer, Conv) else {}
        return piece.remade(codes[..., reads[kept].ravel()], **changes)

    outputs = [
        *(_row_axes(piece, codes) if is_dense else position_axes(piece)),
        Axis(groups, fewer_groups, piece.focus(0, *filters.shape)),
        Axis(
            filters.shape[1],
            lambda kept: piece.remade(**_filters(layer, filters[:, kept].ravel())),
            piece.focus(1, *filters.shape),
        ),
    ]
    taps = [
        Axis(
            depth,
            lambda kept: piece.remade(
                codes[..., reads[:, kept].ravel()], weights=layer.weights[..., kept]
            ),
        ),
        *([] if is_dense else kernel_axes(piece)),
        nonzero(layer.weights, layer.weight_zero_point, lambda new: piece.remade(weights=new)),
        *code_axes(piece.case),
    ]
    return [*outputs, *(replace(axis, keep=_keeping_sums(piece, axis.keep)) for axis in taps)]


def _row_axes(piece: Piece, codes: Array) -> list[Axis]:
    shape = piece.layer.rows, len(piece.layer.bias)
    return [Axis(shape[0], lambda kept: piece.remade(codes[:, kept]), piece.focus(0, *shape))]


def _filters(layer: Any, kept: Array) -> dict[str, Any]:
    """The fields that have a value for each output channel, or one for all."""

    def of(struct: Any, *names: str) -> dict[str, Array]:
        arrays = {name: getattr(struct, name) for name in names}
        return {name: array[kept] if len(array) > 1 else array for name, array in arrays.items()}

    rule = layer.integer and structs.replace(
        layer.integer, **of(layer.integer, "multipliers", "shifts")
    )
    return {**of(layer, "weights", "bias", "weight_scales"), "integer": rule}


def _keeping_sums(piece: Piece, keep: Callable[[Array], Case]) -> Callable[[Array], Case]:
    """What the dropped taps added to the wrong byte goes into the bias, so that it stays wrong."""
    rule = piece.layer.integer
    if piece.element is None or (rule and rule.bias_after):
        return keep
    position = piece.element // len(piece.layer.bias)

    def sums(of: Piece) -> Array:
        return accumulating(of.layer, np.asarray)(of.codes[-1:])[position].astype(np.int64)

    def compensated(indices: Array) -> Case:
        smaller = Piece(keep(indices), None)
        return smaller.remade(
            bias=(piece.layer.bias + sums(piece) - sums(smaller)).astype(np.int32)
        )

    return compensated
