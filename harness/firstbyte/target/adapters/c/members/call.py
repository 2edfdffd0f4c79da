"""What describes a call of a kernel, and the values that many structs hold."""

from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .....model import Array, Layer, Tensor, layers
from .....model.tensor import MAX_AXES, with_rank
from ..declarations import constant

Members = dict[str, Any]
"""An array stands for a pointer to it."""

ARITHMETICS = ("float32", "tflm", "litert", "single", "ztaq", "ztaq-v0", "ztaq-v1")
"""Those that the header names."""


class Call(NamedTuple):
    struct: str
    members: Members
    parts: int = 1
    """How many images or rows the kernel is given, one at a time."""


@singledispatch
def describe(layer: Layer, arithmetic: int) -> Call:
    raise NotImplementedError(layer.op)


def arithmetic_code(name: str) -> int:
    return enum(name if name in ARITHMETICS else "other")


def clamp_of(layer: layers.Clamped) -> Members:
    low, high = (signed(code, layer.output) for code in layer.clamp)
    return {"output_min": low, "output_max": high}


def codes_of(tensor: Tensor) -> tuple[float, int]:
    return tensor.scale, signed(tensor.zero_point, tensor)


def signed(code: int, tensor: Tensor) -> int:
    return code - 128 * (tensor.dtype == "uint8")


def all_axes(shape: tuple[int, ...]) -> tuple[int, ...]:
    return with_rank(shape, MAX_AXES)


def enum(name: str) -> int:
    return constant(f"FB_{name.upper().replace('-', '_')}")


def int32(values: ArrayLike) -> Array:
    return np.asarray(values, np.int32)
