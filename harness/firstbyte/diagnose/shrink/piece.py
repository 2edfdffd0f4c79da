"""One layer with its inputs, and how to remake it at another size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from ...model import Array, Layer
from ...model import layers as ops
from ...model.tensor import with_rank
from ..case import Case, assemble


@dataclass(frozen=True)
class Piece:
    case: Case
    element: int | None
    """The wrong output value, counted flat."""

    @property
    def layer(self) -> Any:
        return self.case.model.layers[0]

    @property
    def codes(self) -> Array:
        """Of its first input."""
        return self.case.inputs[self.layer.inputs[0].name]

    def focus(self, axis: int, *shape: int) -> int | None:
        """The wrong value's index on one axis, with the output seen in this shape."""
        if self.element is None:
            return None
        return self.element // math.prod(shape[axis:][1:]) % shape[axis]

    def remade(self, codes: Array | Mapping[str, Array] | None = None, **changes: Any) -> Case:
        """With other input codes or parameters. The shapes follow from those."""
        layer, model = self.layer, self.case.model
        if isinstance(codes, np.ndarray):
            codes = {layer.inputs[0].name: codes}
        codes = {**self.case.inputs, **(codes or {})}
        fields = asdict(layer) | changes
        fields["inputs"] = tuple(
            replace(t, shape=codes[t.name].shape[1:]) for t in fields["inputs"]
        )
        shape = tuple(map(int, _output_shape(layer, **fields)))
        fields["output"] = replace(layer.output, shape=shape)
        return assemble(model.name, [type(layer)(**fields)], codes, model.arithmetic)


def dense_shape(rows: int, length: int) -> tuple[int, ...]:
    return (rows, length) if rows > 1 else (length,)


def _output_shape(old: Layer, inputs: tuple[Any, ...], **new: Any) -> tuple[int, ...]:
    source = inputs[0]
    shape: tuple[int, ...] = source.shape
    if isinstance(old, ops.Movement):
        shape = with_rank(shape, old.rank)
    match old:
        case ops.Conv() | ops.Depthwise():
            shape = new["window"].output_shape(source, len(new["bias"]))
        case ops.Pool():
            shape = new["window"].output_shape(source, shape[-1])
        case ops.Dense():
            channels, depth = new["weights"].shape
            shape = dense_shape(source.size // depth, channels)
        case ops.Binary():
            constant = [new["constant"].tensor] if old.constant else []
            shape = np.broadcast_shapes(*(operand.shape for operand in (*inputs, *constant)))
        case ops.Reduction():
            kept = len(old.output.shape) == len(shape)
            sizes = zip(range(-len(shape), 0), shape, strict=True)
            shape = tuple(1 if a in old.axes else n for a, n in sizes if kept or a not in old.axes)
        case ops.Reshape():
            shape = (source.size,)
        case ops.Transpose():
            shape = tuple(shape[axis] for axis in old.order)
        case ops.Slice():
            shape = tuple(count for *_, count in new["ranges"])
        case ops.Pad():
            shape = tuple(np.sum(new["padding"], axis=1) + shape)
        case ops.Blocks():
            shape = old.moved_shape(shape, old.block, new["margins"])
        case ops.Concat():
            rank = max(-old.axis, *(len(each.shape) for each in inputs))
            joined = list(with_rank(shape, rank))
            joined[old.axis] = sum(with_rank(each.shape, rank)[old.axis] for each in inputs)
            shape = tuple(joined)
        case ops.Neurons():
            shape = (len(new["bias"]),)
    return shape or (1,)
