"""Build a model layer by layer, from weights that are already quantized."""

import operator
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from ..errors import FirstbyteError, unknown
from .graph import Model
from .layers import AnyLayer, Conv, Dense, MaxPool
from .tensor import Array, Tensor, code_range, float32_scales, format_shape
from .window import Pair, Window

Size = int | Sequence[int]
"""One number for both axes, or (rows, columns)."""
Padding = str | int | Sequence[Size]
""""same", "valid", one number, (rows, columns), or ((top, bottom), (left, right))."""


class Builder:
    """Each layer reads the one added last, or the tensor that `source` names.

    Shapes leave out the batch, and images are height×width×channels.
    """

    def __init__(self, name: str = "model", *, arithmetic: str = "float32") -> None:
        self._name, self._arithmetic = name, arithmetic
        self._inputs: list[Tensor] = []
        self._layers: list[AnyLayer] = []
        self._tensors: dict[str, Tensor] = {}

    def input(
        self,
        shape: Sequence[int],
        *,
        scale: float,
        zero_point: int = 0,
        dtype: str = "int8",
        name: str = "input",
    ) -> Self:
        tensor = Tensor(name, tuple(map(_whole, shape)), dtype, scale, _whole(zero_point))
        self._inputs.append(tensor)
        self._tensors[name] = tensor
        return self

    def conv(
        self,
        name: str,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        weight_scale: ArrayLike,
        scale: float,
        zero_point: int = 0,
        relu: bool = False,
        stride: Size = 1,
        dilation: Size = 1,
        padding: Padding = "valid",
        dtype: str | None = None,
        source: str | None = None,
    ) -> Self:
        """Weights are [output channel, kernel row, kernel column, input channel]."""
        image = self.tensor(source)
        filters = _integers(name, "weights", weights, "int8", axes=4)
        window = window_on(image, filters.shape[1:3], stride, dilation, padding)
        shape = window.output_shape(image, len(filters))
        output = Tensor(name, shape, dtype or image.dtype, scale, _whole(zero_point))
        biases, scales, clamp = _parameters(output, bias, weight_scale, relu)
        return self._add(Conv((image,), output, filters, biases, scales, window, clamp=clamp))

    def dense(
        self,
        name: str,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        weight_scale: ArrayLike,
        scale: float,
        zero_point: int = 0,
        relu: bool = False,
        dtype: str | None = None,
        source: str | None = None,
    ) -> Self:
        """Weights are [output, input]. An image is read flat, in HWC order."""
        vector = self.tensor(source)
        matrix = _integers(name, "weights", weights, "int8", axes=2)
        output = Tensor(name, (len(matrix),), dtype or vector.dtype, scale, _whole(zero_point))
        biases, scales, clamp = _parameters(output, bias, weight_scale, relu)
        return self._add(Dense((vector,), output, matrix, biases, scales, clamp=clamp))

    def max_pool(
        self,
        name: str,
        kernel: Size,
        *,
        stride: Size | None = None,
        padding: Padding = "valid",
        source: str | None = None,
    ) -> Self:
        """The stride defaults to the kernel."""
        image = self.tensor(source)
        window = window_on(image, kernel, kernel if stride is None else stride, 1, padding)
        output = replace(image, name=name, shape=window.output_shape(image, image.shape[-1]))
        return self._add(MaxPool((image,), output, window))

    def tensor(self, name: str | None = None) -> Tensor:
        """The tensor of that name, or the one added last."""
        if not self._tensors:
            raise FirstbyteError("Add an input before any layer.")
        if name is None:
            return next(reversed(self._tensors.values()))
        if name not in self._tensors:
            raise unknown("tensor", name, self._tensors)
        return self._tensors[name]

    def build(self, *, outputs: str | Sequence[str] | None = None) -> Model:
        """The output defaults to the last layer."""
        outputs = [outputs] if isinstance(outputs, str) else outputs
        names = tuple(outputs or [layer.name for layer in self._layers[-1:]])
        return Model(self._name, tuple(self._inputs), tuple(self._layers), names, self._arithmetic)

    def _add(self, layer: AnyLayer) -> Self:
        self._layers.append(layer)
        self._tensors[layer.name] = layer.output
        return self


def window_on(
    image: Tensor, kernel: Size, stride: Size, dilation: Size, padding: Padding
) -> Window:
    """A window from the forms that users write."""
    window = Window(_pair(kernel), _pair(stride), _pair(dilation))
    if not isinstance(padding, str):
        rows, columns = _both(padding)
        sides = _pair(rows), _pair(columns)
    elif padding.lower() == "same":
        sides = window.same_padding(image)
    elif padding.lower() == "valid":
        sides = window.padding
    else:
        raise unknown("padding", padding, ["same", "valid", "numbers"])
    return Window(window.kernel, window.stride, window.dilation, sides)


def _both(value: Any) -> tuple[Any, Any]:
    if np.isscalar(value):
        return value, value
    if len(value) != 2:
        raise FirstbyteError(f"Give one number or a pair, not {value!r}.")
    return value[0], value[1]


def _pair(value: Size) -> Pair:
    first, second = _both(value)
    return _whole(first), _whole(second)


def _whole(value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise FirstbyteError(f"Expected an integer, not {value!r}.") from None


def _integers(layer: str, what: str, values: ArrayLike, dtype: str, *, axes: int) -> Array:
    array = np.asarray(values)
    limits = np.iinfo(dtype)
    if array.ndim != axes or not array.size:
        raise FirstbyteError(
            f"{layer}: the {what} should have {axes} axes, none empty, not shape {array.shape}."
        )
    if array.dtype.kind not in "iu" or array.min() < limits.min or array.max() > limits.max:
        raise FirstbyteError(
            f"{layer}: the {what} ({format_shape(array.shape)} {array.dtype}) must be integers "
            f"that fit {dtype}. For float weights use firstbyte.Quantizer."
        )
    return array.astype(dtype)


def _parameters(
    output: Tensor, bias: ArrayLike | None, weight_scale: ArrayLike, relu: bool
) -> tuple[Array, Array, Pair]:
    """The bias, weight scales and clamp of a weighted layer."""
    if bias is None:
        bias = np.zeros(output.shape[-1], np.int32)
    low, high = code_range(output.dtype)
    return (
        _integers(output.name, "bias", bias, "int32", axes=1),
        np.atleast_1d(float32_scales(weight_scale, output.name)),
        (output.zero_point if relu else low, high),
    )
