"""The builder, with its layers that have no weights."""

import math
from collections.abc import Sequence
from typing import Self, Unpack, get_args

import numpy as np

from ...errors import FirstbyteError, about, unknown
from .. import layers
from ..layers.elementwise import Function
from ..tensor import code_range
from .arguments import Padding, Size, from_end, whole, window_on
from .scaling import ClampedCodes, Codes, check_keywords, clamp_of
from .weighted import WeightedDraft


class Builder(WeightedDraft):
    """Each layer reads the one added last, or the tensor that `source` names.

    Shapes and axes leave out the batch, and images are height×width×channels.
    """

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
        return self._pool(layers.MaxPool, name, kernel, stride, padding, source)

    def average_pool(
        self,
        name: str,
        kernel: Size,
        *,
        stride: Size | None = None,
        padding: Padding = "valid",
        source: str | None = None,
    ) -> Self:
        """Ties go away from zero, and padding is not counted."""
        return self._pool(layers.AveragePool, name, kernel, stride, padding, source)

    def mean(
        self,
        name: str,
        axes: int | Sequence[int] | None = None,
        *,
        source: str | None = None,
        **codes: Unpack[Codes],
    ) -> Self:
        """By default over all axes but the channels."""
        check_keywords(name, codes, Codes)
        tensor = self.tensor(source)
        every = range(-len(tensor.shape), 0)
        chosen = tuple(from_end(a, tensor) for a in np.ravel(every[:-1] if axes is None else axes))
        shape = [tensor.shape[axis] for axis in every if axis not in chosen] or [1]
        output = self._output(name, shape, [tensor], codes)
        return self.layer(layers.Mean((tensor,), output, chosen))

    def add(self, name: str, a: str, b: str, **codes: Unpack[ClampedCodes]) -> Self:
        """Of plain integers, this is their saturating sum."""
        check_keywords(name, codes, ClampedCodes)
        terms = self.tensor(a), self.tensor(b)
        with about(name, ValueError):
            shape = np.broadcast_shapes(*(term.shape for term in terms))
        output = self._output(name, shape, terms, codes)
        return self.layer(layers.Add(terms, output, clamp=clamp_of(output, codes)))

    def concat(
        self, name: str, sources: Sequence[str], *, axis: int = -1, **codes: Unpack[Codes]
    ) -> Self:
        check_keywords(name, codes, Codes)
        parts = tuple(map(self.tensor, sources))
        if len({len(part.shape) for part in parts}) != 1:
            raise FirstbyteError(f"{name}: give it tensors with the same number of axes.")
        axis, shape = from_end(axis, parts[0]), list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        return self.layer(layers.Concat(parts, self._output(name, shape, parts, codes), axis))

    def activation(
        self,
        name: str,
        function: Function,
        *,
        alpha: float | None = None,
        source: str | None = None,
        **codes: Unpack[ClampedCodes],
    ) -> Self:
        """`alpha` is a leaky ReLU's slope. Logistic and tanh have a fixed scale and zero point."""
        check_keywords(name, codes, ClampedCodes)
        if function not in get_args(Function):
            raise unknown("activation", function, get_args(Function))
        if (function == "leaky_relu") == (alpha is None):
            raise FirstbyteError(f"{name}: a leaky_relu needs an `alpha`, and no other takes one.")
        tensor = self.tensor(source)
        low = code_range(tensor.dtype)[0]
        defaults: dict[str, ClampedCodes] = {
            "relu": {"relu": True},
            "logistic": {"scale": 1 / 256, "zero_point": low},
            "tanh": {"scale": 1 / 128, "zero_point": low + 128},
        }
        codes = defaults.get(function, {}) | codes
        if function == "hard_swish":
            self._require_scales(name, [tensor])
        output = self._output(name, tensor.shape, [tensor], codes)
        clamp = clamp_of(output, codes)
        return self.layer(layers.Activation((tensor,), output, function, alpha or 0, clamp=clamp))

    def softmax(self, name: str, *, beta: float = 1.0, source: str | None = None) -> Self:
        tensor = self.tensor(source)
        codes = Codes(scale=1 / 256, zero_point=code_range(tensor.dtype)[0])
        output = self._output(name, tensor.shape, [tensor], codes)
        return self.layer(layers.Softmax((tensor,), output, beta))

    def reshape(self, name: str, shape: int | Sequence[int], *, source: str | None = None) -> Self:
        """One axis may be −1, for whatever is left."""
        tensor, sizes = self.tensor(source), [whole(size) for size in np.ravel(shape)]
        if sizes.count(-1) == 1 and all(sizes):
            sizes[sizes.index(-1)] = tensor.size // -math.prod(sizes)
        output = self._output(name, sizes, [tensor], {})
        # With other channels, PyTorch's order of the values would no longer be ours.
        channels = {each.shape[-1] for each in (tensor, output)}
        if self._layout == "oihw" and len(channels) > 1 and channels - {1, tensor.size}:
            raise FirstbyteError(
                f"{name}: a reshape keeps HWC order, but the layout 'oihw' expects CHW. "
                "Leave it out: a dense layer flattens its input itself."
            )
        return self.layer(layers.Reshape((tensor,), output))

    def pad(
        self, name: str, padding: Padding, *, fill: int | None = None, source: str | None = None
    ) -> Self:
        """Of an image's rows and columns. The fill defaults to the zero point."""
        image = self.tensor(source)
        window = window_on(image, 1, 1, 1, padding)
        output = self._output(name, window.output_shape(image, image.shape[-1]), [image], {})
        sides = ((0, 0), *window.padding, (0, 0))[-len(image.shape) :]
        code = image.zero_point if fill is None else whole(fill)
        return self.layer(layers.Pad((image,), output, sides, code))

    def _pool(
        self,
        kind: type[layers.MaxPool | layers.AveragePool],
        name: str,
        kernel: Size,
        stride: Size | None,
        padding: Padding,
        source: str | None,
    ) -> Self:
        image = self.tensor(source)
        window = window_on(image, kernel, kernel if stride is None else stride, 1, padding)
        output = self._output(name, window.output_shape(image, image.shape[-1]), [image], {})
        return self.layer(kind((image,), output, window))
