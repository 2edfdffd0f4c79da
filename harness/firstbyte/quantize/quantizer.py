"""A builder that takes float weights, and calibrates each layer as it is added."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import FirstbyteError
from ..model import Array, Builder, Model, Tensor, format_shape
from ..model.builder import Padding, Size, window_on
from ..reference.windows import largest, pad, slide
from .scales import activation_scale, quantize_parameters


class Quantizer:
    """Takes the same layers as `Builder`, with float weights and no scales.

    `calibration` is a batch of real-valued inputs, as the float network takes them.
    """

    def __init__(
        self, calibration: ArrayLike, *, name: str = "model", per_channel: bool = False
    ) -> None:
        inputs = _floats(calibration, "The calibration inputs")
        if inputs.ndim < 2:
            raise FirstbyteError("The calibration inputs need a batch axis first.")
        scale, zero_point = activation_scale(inputs)
        self._builder = Builder(name).input(inputs.shape[1:], scale=scale, zero_point=zero_point)
        self._activations = {"input": inputs}
        self._per_channel = per_channel

    def conv(
        self,
        name: str,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        relu: bool = False,
        stride: Size = 1,
        dilation: Size = 1,
        padding: Padding = "valid",
        source: str | None = None,
    ) -> Self:
        """Weights are [output channel, kernel row, kernel column, input channel]."""
        image = self._builder.tensor(source)
        filters = _floats(weights, f"{name}: the weights")
        if filters.ndim != 4 or filters.shape[-1] != image.shape[-1]:
            raise _misfit(name, filters, "output, row, column, input", image)
        window = window_on(image, filters.shape[1:3], stride, dilation, padding)
        window.output_shape(image, len(filters))  # refuses a window that does not fit
        patches = slide(pad(self._activations[image.name], window, 0), window)
        sums = np.stack([np.tensordot(each, filters.transpose(1, 2, 3, 0), 3) for each in patches])
        add = partial(self._builder.conv, stride=stride, dilation=dilation, padding=padding)
        return self._add(add, name, image, filters, bias, sums, relu)

    def dense(
        self,
        name: str,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        relu: bool = False,
        source: str | None = None,
    ) -> Self:
        """Weights are [output, input]. An image is read flat, in HWC order."""
        vector = self._builder.tensor(source)
        matrix = _floats(weights, f"{name}: the weights")
        if matrix.shape[1:] != (vector.size,):
            raise _misfit(name, matrix, "output, input", vector)
        sums = self._activations[vector.name].reshape(-1, vector.size) @ matrix.T
        return self._add(self._builder.dense, name, vector, matrix, bias, sums, relu)

    def max_pool(
        self,
        name: str,
        kernel: Size,
        *,
        stride: Size | None = None,
        padding: Padding = "valid",
        source: str | None = None,
    ) -> Self:
        image = self._builder.tensor(source)
        stride = kernel if stride is None else stride
        self._builder.max_pool(name, kernel, stride=stride, padding=padding, source=source)
        window = window_on(image, kernel, stride, 1, padding)
        self._activations[name] = largest(self._activations[image.name], window, -np.inf)
        return self

    def build(self, *, outputs: Sequence[str] | None = None) -> Model:
        return self._builder.build(outputs=outputs)

    def _add(
        self,
        add: Callable[..., Builder],
        name: str,
        source: Tensor,
        weights: Array,
        bias: ArrayLike | None,
        sums: Array,
        relu: bool,
    ) -> Self:
        offsets = _floats(np.zeros(len(weights)) if bias is None else bias, f"{name}: the biases")
        if offsets.shape != (len(weights),):
            raise FirstbyteError(
                f"{name}: give {len(weights)} biases, not {format_shape(offsets.shape)}."
            )
        sums += offsets
        values = _floats(sums.clip(min=0, out=sums) if relu else sums, f"{name}: the outputs")
        scale, zero_point = activation_scale(values)
        codes = quantize_parameters(weights, offsets, source.scale, per_channel=self._per_channel)
        add(
            name,
            codes.weights,
            codes.bias,
            weight_scale=codes.scales,
            scale=scale,
            zero_point=zero_point,
            relu=relu,
            source=source.name,
        )
        self._activations[name] = values
        return self


def _floats(values: ArrayLike, what: str) -> Array:
    array = np.asarray(values, np.float32)
    if not array.size or not np.isfinite(array).all():
        raise FirstbyteError(f"{what} are empty, or hold NaN or infinity.")
    return array


def _misfit(name: str, weights: Array, layout: str, source: Tensor) -> FirstbyteError:
    return FirstbyteError(
        f"{name}: the weights are {format_shape(weights.shape)}, which as ({layout}) "
        f"does not fit {source.name} ({format_shape(source.shape)})."
    )
