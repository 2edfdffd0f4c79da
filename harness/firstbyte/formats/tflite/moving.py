"""From a file's operators that only move codes to layers."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from ...model import Array
from ...model import layers as ops
from .lowering import Lowering
from .node import Node, Unsupported

_MOST_COPIES = 256


def slice_index(node: Node) -> tuple[Any, ...]:
    """What STRIDED_SLICE or SLICE stands for, as a numpy index."""
    if node.operator.name == "SLICE":
        pairs = zip(node.integers(1), node.integers(2), strict=True)
        return tuple(slice(start, None if size < 0 else start + size) for start, size in pairs)

    def entry(axis: int, start: int, stop: int, step: int) -> object:
        def masked(name: str) -> bool:
            return bool(node.option(f"{name}Mask") >> axis & 1)

        if masked("Ellipsis") or masked("NewAxis"):
            return ... if masked("Ellipsis") else None
        if masked("ShrinkAxis"):
            return 0 if masked("Begin") else start
        stop += start * node.option("Offset")
        return slice(None if masked("Begin") else start, None if masked("End") else stop, step)

    bounds = zip(*map(node.integers, (1, 2, 3)), strict=True)
    return tuple(entry(axis, *each) for axis, each in enumerate(bounds))


def reshaped(node: Node) -> tuple[int, ...]:
    """The output's shape, of RESHAPE, SQUEEZE or EXPAND_DIMS."""
    blank: Array = np.broadcast_to(0, node.shape())
    if node.operator.name == "EXPAND_DIMS":
        return np.expand_dims(blank, np.ravel(node.integers(1)).tolist()).shape
    if node.operator.name == "SQUEEZE":
        return blank.squeeze(tuple(node.option("SqueezeDims", ())) or None).shape
    if node.has(1) and node.constant(1).ndim == 1:
        return blank.reshape(node.integers(1)).shape
    stored = node.graph.tensors[node.operator.outputs[0]].shape
    return blank.reshape(tuple(node.option("NewShape", ())) or stored).shape


def _reshape(node: Node) -> ops.Reshape:
    return ops.Reshape((node.source(),), node.output("reshape", reshaped(node)))


def _transpose(node: Node) -> ops.Transpose:
    order = tuple(range(len(node.shape()))[axis] for axis in node.integers(1))
    output = node.output("transpose", tuple(node.shape()[axis] for axis in order))
    return ops.Transpose((node.source(),), output, order)


def _slice(
    node: Node, index: tuple[Any, ...] | None = None, source: int = 0, slot: int = 0
) -> ops.Slice:
    index, shape = index or slice_index(node), node.shape(source)
    output = node.output("slice", np.broadcast_to(0, shape)[index].shape, slot)
    entries = [each for each in index if each is not None]
    at = entries.index(...) if ... in entries else len(entries)
    before, after = entries[:at], entries[at + 1 :]
    entries = [*before, *[slice(None)] * (len(shape) - len(before) - len(after)), *after]
    taken = [range(size)[entry] for size, entry in zip(shape, entries, strict=True)]
    ranges = tuple(
        (each, 1, 1)
        if isinstance(each, int)
        else (each[0], each.step if len(each) > 1 else 1, len(each))
        for each in taken
    )
    return ops.Slice((node.source(source),), output, ranges)


def _parts(node: Node, source: int, axis: int, entries: Sequence[object]) -> list[ops.Slice]:
    leading = [slice(None)] * range(len(node.shape(source)))[axis]
    return [_slice(node, (*leading, each), source, slot) for slot, each in enumerate(entries)]


def _split(node: Node) -> list[ops.Slice]:
    axis, count = node.constant(0).item(), len(node.operator.outputs)
    size = node.shape(1)[axis] // count
    return _parts(node, 1, axis, [slice(i * size, (i + 1) * size) for i in range(count)])


def _split_sizes(node: Node) -> list[ops.Slice]:
    axis, sizes = node.constant(2).item(), node.integers(1)
    rest = node.shape()[axis] - sum(sizes) - 1
    edges = list(accumulate((rest if size < 0 else size for size in sizes), initial=0))
    return _parts(node, 0, axis, list(map(slice, edges, edges[1:])))


def _unpack(node: Node) -> list[ops.Slice]:
    return _parts(node, 0, node.option("Axis"), range(len(node.operator.outputs)))


def _pad(node: Node) -> ops.Pad:
    padding = tuple(map(tuple, node.integers(1)))
    shape = tuple(size + sum(each) for size, each in zip(node.shape(), padding, strict=True))
    output = node.output("pad", shape)
    fill = int(node.constant(2).item()) if node.has(2) else output.zero_point
    return ops.Pad((node.source(),), output, padding, fill)


def _blocks(kind: type[ops.SpaceToBatch | ops.BatchToSpace], node: Node) -> ops.AnyLayer:
    block, margins = tuple(node.integers(1)), tuple(map(tuple, node.integers(2)))
    output = node.output(
        str(kind.__struct_config__.tag), kind.moved_shape(node.shape(), block, margins)
    )
    return kind((node.source(),), output, block, margins)


def _concat(node: Node) -> ops.Concat:
    if node.option("FusedActivationFunction"):
        raise Unsupported("with a fused activation")
    slots, shape = range(len(node.operator.inputs)), list(node.shape())
    axis = range(-len(shape), 0)[node.option("Axis")]
    shape[axis] = sum(node.shape(slot)[axis] for slot in slots)
    return ops.Concat(tuple(map(node.source, slots)), node.output("concat", tuple(shape)), axis)


def _pack(node: Node) -> ops.Concat:
    shape, count = node.shape(), len(node.operator.inputs)
    at = range(len(shape) + 1)[node.option("Axis")]
    # The new axis must take the place of a neighbour of length 1.
    axes = [axis for axis in (at - 1, at) if axis < len(shape) and (axis < 0 or shape[axis] == 1)]
    if not axes:
        raise Unsupported("on an inner axis of a tensor with several")
    output = node.output("concat", (*shape[:at], count, *shape[at:]))
    return ops.Concat(tuple(map(node.source, range(count))), output, axes[-1] - len(shape))


def _tile(node: Node) -> ops.Concat:
    """Keras's UpSampling and RepeatVector repeat one axis at a time."""
    copies = node.integers(1)
    axis = int(np.argmax(copies))
    if math.prod(copies) != copies[axis] or copies[axis] > _MOST_COPIES:
        raise Unsupported(f"on several axes at once, or more than {_MOST_COPIES} times")
    output = node.output("concat", tuple(np.multiply(node.shape(), copies)))
    return ops.Concat((node.source(),) * copies[axis], output, axis - len(copies))


MOVES: dict[str, Lowering] = {
    **dict.fromkeys(["RESHAPE", "SQUEEZE", "EXPAND_DIMS"], _reshape),
    **dict.fromkeys(["STRIDED_SLICE", "SLICE"], _slice),
    **dict.fromkeys(["PAD", "PADV2"], _pad),
    "TRANSPOSE": _transpose,
    "SPLIT": _split,
    "SPLIT_V": _split_sizes,
    "UNPACK": _unpack,
    "SPACE_TO_BATCH_ND": partial(_blocks, ops.SpaceToBatch),
    "BATCH_TO_SPACE_ND": partial(_blocks, ops.BatchToSpace),
    "CONCATENATION": _concat,
    "PACK": _pack,
    "TILE": _tile,
}
