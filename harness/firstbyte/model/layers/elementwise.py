"""Layers whose output has the shape of their input."""

import math
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import force_setattr

from ..tensor import Tensor, code_range, format_shape
from .base import Clamped, Layer, own_array

Function = Literal["relu", "leaky_relu", "logistic", "tanh", "hard_swish"]


class Constant(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """An operand that is part of the model."""

    tensor: Tensor
    codes: np.ndarray
    first: bool = False
    """Whether it stands on the left of the operator."""

    def __post_init__(self) -> None:
        own_array(self, "codes", self.tensor.dtype, self.tensor.name)


class Binary(Clamped, frozen=True, eq=False):
    """Of two inputs, or of one and a constant. They broadcast as in numpy."""

    constant: Constant | None = None

    variadic = True

    @property
    def operands(self) -> tuple[Tensor, ...]:
        if self.constant is None:
            return self.inputs
        return (*self.inputs, self.constant.tensor)[:: -1 if self.constant.first else 1]

    @property
    def weight_bytes(self) -> int:
        return self.constant.tensor.nbytes if self.constant else 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(len(self.operands) == 2, f"{self.op} takes two operands")
        self._require_8_bits(*self.operands)
        if self.constant:
            self._require(
                self.constant.codes.shape == self.constant.tensor.shape,
                "its constant's codes do not have the constant's shape",
            )
        a, b = (operand.shape for operand in self.operands)
        self._require(
            all(m == n or 1 in (m, n) for m, n in zip(a[::-1], b[::-1], strict=False)),
            f"{format_shape(a)} and {format_shape(b)} do not broadcast",
        )
        self._require_shape(*np.broadcast_shapes(a, b))


class Add(Binary, frozen=True, eq=False, tag="add"):
    pass


class Sub(Binary, frozen=True, eq=False, tag="sub"):
    pass


class Mul(Binary, frozen=True, eq=False, tag="mul"):
    pass


class Quantize(Layer, frozen=True, eq=False, tag="quantize"):
    """The same real values, in another scale, zero point or type."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_shape(*self.inputs[0].shape)
        types = {self.inputs[0].dtype, self.output.dtype}
        self._require(types <= {"int8", "uint8"}, "quantize takes int8 or uint8")


class Activation(Clamped, frozen=True, eq=False, tag="activation"):
    """A function of one code. Every kind of ReLU is "relu", with its bounds in `clamp`."""

    function: Function
    alpha: float = 0.0
    """A leaky ReLU's slope below zero."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_shape(*self.inputs[0].shape)
        self._require_8_bits()
        self._require(0 <= self.alpha < 2**16, "its alpha must be 0 or more")
        self._require(
            self.function != "hard_swish" or self.inputs[0].scale < 127 * self.output.scale,
            "its output's scale is too fine for its input's",
        )
        force_setattr(self, "alpha", float(np.float32(self.alpha)))
        low, high = code_range(self.output.dtype)
        self._require(
            self.function == "relu" or self.clamp == (low, high), f"{self.function} has no clamp"
        )
        fixed = {"logistic": (1 / 256, low), "tanh": (1 / 128, low + 128)}.get(self.function)
        if fixed:
            _require_output(self, self.function, *fixed)


class Softmax(Layer, frozen=True, eq=False, tag="softmax"):
    """Along the input's last axis."""

    beta: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_shape(*self.inputs[0].shape)
        self._require_8_bits()
        self._require(0 < self.beta < 2**16, "its beta is out of range")
        force_setattr(self, "beta", float(np.float32(self.beta)))
        self._require(self.beta * self.inputs[0].scale > 2**-26, "its input's scale is too small")
        _require_output(self, "softmax", 1 / 256, code_range(self.output.dtype)[0])


def _require_output(layer: Layer, function: str, scale: float, zero_point: int) -> None:
    layer._require(
        math.isclose(layer.output.scale, scale, rel_tol=1e-3)
        and layer.output.zero_point == zero_point,
        f"the output of {function} has scale 1/{1 / scale:g} and zero point {zero_point}",
    )
