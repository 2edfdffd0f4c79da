"""The operators, a module for each family."""

from typing import get_args

from .base import Clamped, Layer, Opaque
from .elementwise import Activation, Add, Binary, Constant, Mul, Quantize, Softmax, Sub
from .movement import (
    BatchToSpace,
    Blocks,
    Concat,
    Movement,
    Pad,
    Reshape,
    Slice,
    SpaceToBatch,
    Transpose,
)
from .neurons import Neurons
from .pooling import AveragePool, MaxPool, Mean, Pool, ReduceMax, Reduction
from .weighted import Conv, Dense, Depthwise, IntegerScale, Weighted

AnyLayer = (
    Conv
    | Depthwise
    | Dense
    | MaxPool
    | AveragePool
    | Mean
    | ReduceMax
    | Add
    | Sub
    | Mul
    | Quantize
    | Activation
    | Softmax
    | Reshape
    | Transpose
    | Slice
    | Pad
    | SpaceToBatch
    | BatchToSpace
    | Concat
    | Neurons
    | Opaque
)

OPERATORS: tuple[str, ...] = tuple(
    kind.__struct_config__.tag for kind in get_args(AnyLayer) if kind is not Opaque
)
"""The names of all that the reference can run."""

__all__ = [
    "OPERATORS",
    "Activation",
    "Add",
    "AnyLayer",
    "AveragePool",
    "BatchToSpace",
    "Binary",
    "Blocks",
    "Clamped",
    "Concat",
    "Constant",
    "Conv",
    "Dense",
    "Depthwise",
    "IntegerScale",
    "Layer",
    "MaxPool",
    "Mean",
    "Movement",
    "Mul",
    "Neurons",
    "Opaque",
    "Pad",
    "Pool",
    "Quantize",
    "ReduceMax",
    "Reduction",
    "Reshape",
    "Slice",
    "Softmax",
    "SpaceToBatch",
    "Sub",
    "Transpose",
    "Weighted",
]
