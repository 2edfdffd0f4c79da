"""Operators that compute only shapes and constants, worked out at import."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ...errors import FirstbyteError
from ...model import Array
from ...model.tensor import MAX_VALUES
from .moving import reshaped, slice_index
from .node import Node

INDEX_TYPES = ("int32", "int64")
_MOST_INDICES = 1024


def _all(node: Node) -> list[Array]:
    return [node.constant(slot) for slot in range(len(node.operator.inputs))]


def _bounded(shape: ArrayLike) -> tuple[int, ...]:
    sizes = tuple(np.ravel(shape).tolist())
    if math.prod(sizes) > MAX_VALUES:
        raise FirstbyteError(f"its output is past the limit of {MAX_VALUES:,} values.")
    return sizes


def _pairwise(function: np.ufunc) -> Callable[[Node], ArrayLike]:
    return lambda node: function(node.constant(0), node.constant(1))


MOVING: dict[str, Callable[[Node], ArrayLike]] = {
    **dict.fromkeys(
        ["RESHAPE", "SQUEEZE", "EXPAND_DIMS"], lambda node: node.constant(0).reshape(reshaped(node))
    ),
    **dict.fromkeys(["STRIDED_SLICE", "SLICE"], lambda node: node.constant(0)[slice_index(node)]),
    "TRANSPOSE": lambda node: node.constant(0).transpose(node.integers(1)),
    "FILL": lambda node: np.broadcast_to(node.constant(1), _bounded(node.constant(0))),
    "BROADCAST_TO": lambda node: np.broadcast_to(node.constant(0), _bounded(node.constant(1))),
}
"""These fold on constants of any type, and take no memory."""

ON_INDICES: dict[str, Callable[[Node], ArrayLike]] = {
    **MOVING,
    "SHAPE": lambda node: node.shape(),
    "PACK": lambda node: np.stack(_all(node), node.option("Axis")),
    "CONCATENATION": lambda node: np.concatenate(_all(node), node.option("Axis")),
    "GATHER": lambda node: node.constant(0).take(node.constant(1), node.option("Axis")),
    "REDUCE_PROD": lambda node: node.constant(0).prod(
        tuple(np.ravel(node.integers(1))), keepdims=bool(node.option("KeepDims"))
    ),
    "CAST": lambda node: node.constant(0),
    "ADD": _pairwise(np.add),
    "SUB": _pairwise(np.subtract),
    "MUL": _pairwise(np.multiply),
    "FLOOR_DIV": _pairwise(np.floor_divide),
    "FLOOR_MOD": _pairwise(np.mod),
    "MAXIMUM": _pairwise(np.maximum),
    "MINIMUM": _pairwise(np.minimum),
}


def folds(node: Node, constants: set[int]) -> bool:
    """Whether its output follows from shapes and these constant tensors alone."""
    name, reads, writes = node.operator.name, node.operator.inputs, node.operator.outputs
    if len(writes) != 1 or (name != "SHAPE" and not set(reads) <= constants):
        return False
    return name in (ON_INDICES if node.graph.tensors[writes[0]].dtype in INDEX_TYPES else MOVING)


def fold(node: Node) -> None:
    name, output = node.operator.name, node.graph.tensors[node.operator.outputs[0]]
    if name not in (*MOVING, "SHAPE") and sum(each.size for each in _all(node)) > _MOST_INDICES:
        raise FirstbyteError(f"it works on more than the limit of {_MOST_INDICES:,} indices.")
    with np.errstate(all="raise"):
        output.data = np.asarray(ON_INDICES[name](node), output.dtype)
    output.shape = output.data.shape
