"""The ways in which a case of one layer can be made smaller."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...model import Array
from ...model import layers as ops
from ...model.layers.base import WHOLE_RANGE
from ...model.tensor import MAX_AXES, code_range, with_rank
from ..case import Case
from .axis import Axis
from .piece import Piece
from .values import code_axes, nonzero
from .weighted import weighted_axes
from .windows import kernel_axes, position_axes


def layer_axes(piece: Piece) -> list[Axis]:
    """A layer has the same list, whatever its size."""
    layer = piece.layer
    if isinstance(layer, ops.Weighted):
        axes = weighted_axes(piece)
    elif isinstance(layer, ops.Pool):
        axes = [*position_axes(piece), _tensor_axis(piece, -1), *kernel_axes(piece)]
    elif isinstance(layer, ops.Neurons):
        axes = _neuron_axes(piece)
    else:
        axes = [_tensor_axis(piece, axis) for axis in range(-MAX_AXES, 0)]
    if isinstance(layer, ops.Pad | ops.Blocks):
        axes.append(_margins(piece, "padding" if isinstance(layer, ops.Pad) else "margins"))
    if not isinstance(layer, ops.Weighted):
        axes += code_axes(piece.case)
    return [*axes, _settings(piece)]


def _tensor_axis(piece: Piece, axis: int) -> Axis:
    """Counted from the end, in every operand that is as long there as the longest."""
    layer, constant = piece.layer, getattr(piece.layer, "constant", None)
    operands = [*layer.inputs, *([constant.tensor] if constant else [])]
    size = max(with_rank(tensor.shape, MAX_AXES)[axis] for tensor in operands)

    def keep(kept: Array) -> Case:
        def cut(batch: Array) -> Array:
            is_long = with_rank(batch.shape[1:], MAX_AXES)[axis] == size
            return batch.take(kept, axis) if is_long else batch

        changes: dict[str, Any] = {}
        if constant:
            codes = cut(constant.codes[None])[0]
            tensor = replace(constant.tensor, shape=codes.shape)
            changes["constant"] = replace(constant, tensor=tensor, codes=codes)
        if isinstance(layer, ops.Slice):
            ranges = list(layer.ranges)
            first, step, count = ranges[axis]
            places = min(first, len(kept) - 1) + step * np.arange(count)
            inside = places[(places >= 0) & (places < len(kept))].tolist()
            ranges[axis] = inside[0], step if len(inside) > 1 else 1, len(inside)
            changes["ranges"] = tuple(ranges)
        if isinstance(layer, ops.SpaceToBatch) and -len(layer.block) <= axis + 1 < 0:
            margins = list(layer.margins)
            before, _ = margins[axis + 1]
            margins[axis + 1] = before, -(len(kept) + before) % layer.block[axis + 1]
            changes["margins"] = tuple(margins)
        return piece.remade({name: cut(b) for name, b in piece.case.inputs.items()}, **changes)

    shape = with_rank(layer.output.shape, MAX_AXES)
    in_place = isinstance(layer, ops.Binary | ops.Quantize | ops.Activation | ops.Pool)
    return Axis(size, keep, piece.focus(axis, *shape) if in_place and shape[axis] == size else None)


def _margins(piece: Piece, field: str) -> Axis:
    pairs = np.array(getattr(piece.layer, field))
    return nonzero(
        pairs, 0, lambda new: piece.remade(None, **{field: tuple(map(tuple, new.tolist()))})
    )


def _neuron_axes(piece: Piece) -> list[Axis]:
    """Neurons go from the end, so that the others keep their numbers. Then any edge may."""
    layer = piece.layer

    def keep(count: int, edges: Array) -> Case:
        return piece.remade(
            starts=np.searchsorted(edges, layer.starts[: count + 1]).astype(np.int32),
            **{name: getattr(layer, name)[edges] for name in ("sources", "weights")},
            **{name: getattr(layer, name)[:count] for name in ("bias", "lowest", "names")},
        )

    return [
        Axis(len(layer.bias), lambda kept: keep(len(kept), np.arange(layer.starts[len(kept)]))),
        Axis(layer.macs, lambda kept: keep(len(layer.bias), kept), may_empty=True),
    ]


def _settings(piece: Piece) -> Axis:
    """The settings that are not at their plainest."""
    layer = piece.layer
    plainer = list(_plainer(layer))

    def keep(kept: Array) -> Case:
        changes = dict(each for index, each in enumerate(plainer) if index not in kept)
        if window := {key: changes.pop(key) for key in ("stride", "dilation") if key in changes}:
            changes["window"] = replace(layer.window, **window)
        return piece.remade(**changes)

    return Axis(len(plainer), keep, may_empty=True)


def _plainer(layer: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(layer, ops.Clamped) and layer.clamp != code_range(layer.output.dtype):
        yield "clamp", WHOLE_RANGE
    if isinstance(layer, ops.Weighted) and layer.bias.any():
        yield "bias", np.zeros_like(layer.bias)
    for key in "stride", "dilation":
        if hasattr(layer, "window") and getattr(layer.window, key) != (1, 1):
            yield key, (1, 1)
