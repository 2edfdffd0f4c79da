"""What a .tflite file says, as plain data. Types and operators go by their schema names."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...model import Array


@dataclass
class FileTensor:
    name: str
    shape: tuple[int, ...]
    dtype: str
    """In lower case, which for the usual types is numpy's name."""
    scales: Array = field(default_factory=lambda: np.zeros(0, np.float32))
    zero_points: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    data: Array | None = None
    """A constant's values."""
    free_axes: tuple[int, ...] = ()
    """Those whose length is left to run time. The shape has 1 in their place."""


@dataclass
class Operator:
    name: str
    inputs: list[int]
    """Tensor indices. −1 stands for an optional input that is left out."""
    outputs: list[int]
    options: dict[str, Any] = field(default_factory=dict)
    """By the schema's field names, such as StrideW."""


@dataclass
class Graph:
    tensors: list[FileTensor]
    operators: list[Operator]
    inputs: list[int]
    outputs: list[int]


OPTIONS = {
    "CONV_2D": "Conv2DOptions",
    "DEPTHWISE_CONV_2D": "DepthwiseConv2DOptions",
    "FULLY_CONNECTED": "FullyConnectedOptions",
    "MAX_POOL_2D": "Pool2DOptions",
    "AVERAGE_POOL_2D": "Pool2DOptions",
    "MEAN": "ReducerOptions",
    "REDUCE_MAX": "ReducerOptions",
    "REDUCE_PROD": "ReducerOptions",
    "ADD": "AddOptions",
    "SUB": "SubOptions",
    "MUL": "MulOptions",
    "LEAKY_RELU": "LeakyReluOptions",
    "SOFTMAX": "SoftmaxOptions",
    "CONCATENATION": "ConcatenationOptions",
    "RESHAPE": "ReshapeOptions",
    "SQUEEZE": "SqueezeOptions",
    "STRIDED_SLICE": "StridedSliceOptions",
    "PACK": "PackOptions",
    "UNPACK": "UnpackOptions",
    "GATHER": "GatherOptions",
    "SHAPE": "ShapeOptions",
}
"""The table of options of each operator that has any that matter."""

SAME, VALID = 0, 1

RELU_BOUNDS = {
    "RELU": (0, np.inf),
    "RELU_N1_TO_1": (-1, 1),
    "RELU6": (0, 6),
    "RELU_0_TO_1": (0, 1),
}
FUSED = ("NONE", "RELU", "RELU_N1_TO_1", "RELU6")
"""By their numbers in the schema."""
