"""One operator of a file, as its lowering sees it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import FirstbyteError
from ...model import Array, Tensor
from .graph import FUSED, RELU_BOUNDS, FileTensor, Graph, Operator


class Unsupported(Exception):
    """A form of an operator that cannot be run. The message follows the operator's name."""


@dataclass(frozen=True)
class Node:
    """Shapes here are the file's, with the batch axis, and are inferred rather than trusted."""

    graph: Graph
    number: int
    activations: dict[int, Tensor]
    """What the model's inputs and the layers so far hold, by tensor index."""

    @property
    def operator(self) -> Operator:
        return self.graph.operators[self.number]

    def option(self, name: str, default: Any = 0) -> Any:
        return self.operator.options.get(name, default)

    def has(self, slot: int) -> bool:
        return slot < len(self.operator.inputs) and self.operator.inputs[slot] >= 0

    def stored(self, slot: int) -> FileTensor:
        if not self.has(slot):
            raise FirstbyteError(f"it lacks its input {slot}.")
        return self.graph.tensors[self.operator.inputs[slot]]

    def shape(self, slot: int = 0) -> tuple[int, ...]:
        return self.stored(slot).shape

    def constant(self, slot: int) -> Array:
        data = self.stored(slot).data
        if data is None:
            raise Unsupported(f"whose input {slot} is not a constant")
        return data

    def integers(self, slot: int) -> Any:
        """A constant, as Python's integers."""
        return self.constant(slot).astype(np.int64).tolist()

    def source(self, slot: int = 0) -> Tensor:
        if self.stored(slot).data is not None:
            raise Unsupported("of a constant")
        if self.operator.inputs[slot] not in self.activations:
            raise FirstbyteError(f"no earlier operator makes its input {slot}.")
        return self.activations[self.operator.inputs[slot]]

    def output(self, op: str, shape: tuple[int, ...], slot: int = 0) -> Tensor:
        index = self.operator.outputs[slot]
        if index in self.activations or self.graph.tensors[index].data is not None:
            raise FirstbyteError("its output is made twice.")
        self.graph.tensors[index].shape = shape = tuple(map(int, shape))
        name = f"{op}_{self.number}" + f"_{slot}" * (len(self.operator.outputs) > 1)
        self.activations[index] = activation(name, self.graph.tensors[index])
        return self.activations[index]

    def clamp(self, output: Tensor) -> tuple[int, int]:
        """Of its fused activation."""
        number = self.option("FusedActivationFunction")
        if not 0 <= number < len(FUSED):
            raise Unsupported("with a fused tanh or sign bit")
        return relu_clamp(FUSED[number], output)


def activation(name: str, stored: FileTensor) -> Tensor:
    """A leading axis of length 1 is taken for the batch, and left out."""
    if len(stored.scales) != 1 or len(stored.zero_points) != 1:
        raise Unsupported("on a tensor without one scale and zero point")
    shape = stored.shape[1:] if stored.shape[:1] == (1,) else stored.shape
    scale, zero_point = float(stored.scales[0]), int(stored.zero_points[0])
    return Tensor(name, shape or (1,), stored.dtype, scale, zero_point)


def relu_clamp(kind: str, output: Tensor) -> tuple[int, int]:
    low, high = output.quantize(RELU_BOUNDS.get(kind, (-np.inf, np.inf))).tolist()
    return low, high
