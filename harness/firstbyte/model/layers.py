"""The operators. A layer holds all that is needed to run it alone."""

import numpy as np
from msgspec import Struct
from msgspec.structs import force_setattr, replace

from ..errors import FirstbyteError
from .tensor import Tensor, code_range, float32_scales, format_shape
from .window import Window


class Layer(Struct, frozen=True, eq=False, tag_field="op", forbid_unknown_fields=True):
    """A layer goes by the name of its output."""

    inputs: tuple[Tensor, ...]
    output: Tensor

    @property
    def name(self) -> str:
        return self.output.name

    @property
    def op(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def macs(self) -> int:
        """Multiply-accumulates for one input."""
        return 0

    def __post_init__(self) -> None:
        self._require(len(self.inputs) == 1, f"a {self.op} layer takes one input")

    def _require(self, condition: object, problem: str) -> None:
        if not condition:
            raise FirstbyteError(f"{self.name}: {problem}.")

    def _require_shape(self, *shape: int) -> None:
        self._require(
            self.output.shape == shape,
            f"the output is {format_shape(shape)}, not {format_shape(self.output.shape)}",
        )


class Weighted(Layer, frozen=True, eq=False):
    """bias + Σ (x − input zero point) × weight, requantized and clamped."""

    weights: np.ndarray
    """int8, with the output channel first."""
    bias: np.ndarray
    """int32, one for each output channel."""
    weight_scales: np.ndarray
    """float32: one, or one for each output channel."""
    clamp: tuple[int, int]
    """The lowest and highest output code, with any ReLU folded in."""

    @property
    def macs(self) -> int:
        return self.output.size * int(self.weights[0].size)

    def __post_init__(self) -> None:
        super().__post_init__()
        for field, dtype in ("weights", "int8"), ("bias", "int32"), ("weight_scales", "float32"):
            array = np.array(getattr(self, field), order="C")
            self._require(array.dtype == dtype, f"{field} must be {dtype}, not {array.dtype}")
            array.flags.writeable = False
            force_setattr(self, field, array)

        channels = self.output.shape[-1]
        self._require(
            self.weights.shape[:1] == self.bias.shape == (channels,),
            f"{channels} output channels need as many filters and biases, but the weights are "
            f"{format_shape(self.weights.shape)} and the bias is {format_shape(self.bias.shape)}",
        )
        self._require(
            self.weight_scales.shape in [(1,), (channels,)],
            f"give one weight scale or {channels}, not {format_shape(self.weight_scales.shape)}",
        )
        scales = float32_scales(self.weight_scales, self.name)
        with np.errstate(over="ignore"):
            ratios = scales * self.inputs[0].scale / self.output.scale
        self._require(np.isfinite(ratios).all(), "the ratio of its scales overflows float32")
        low, high = code_range(self.output.dtype)
        self._require(
            low <= self.clamp[0] <= self.clamp[1] <= high,
            f"the clamp {self.clamp} is no range of {self.output.dtype}",
        )


class Conv(Weighted, frozen=True, eq=False, tag="conv"):
    """Weights are [output channel, kernel row, kernel column, input channel].

    Padding holds the input's zero point.
    """

    window: Window

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_shape(*self.window.positions(self.inputs[0]), len(self.weights))
        expected = (len(self.weights), *self.window.kernel, self.inputs[0].shape[-1])
        self._require(
            self.weights.shape == expected,
            f"the weights are {format_shape(self.weights.shape)}, but {self.inputs[0].name} "
            f"needs {format_shape(expected)} (output, row, column, input)",
        )


class Dense(Weighted, frozen=True, eq=False, tag="dense"):
    """Weights are [output, input]. The input is read flat, an image in HWC order."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_shape(len(self.weights))
        self._require(
            self.weights.shape[1:] == (self.inputs[0].size,),
            f"the weights are {format_shape(self.weights.shape)} (output, input), but "
            f"{self.inputs[0].name} has {self.inputs[0].size:,} values",
        )


class MaxPool(Layer, frozen=True, eq=False, tag="max_pool"):
    """The largest code in each window. Padding takes no part."""

    window: Window

    def __post_init__(self) -> None:
        super().__post_init__()
        (image,), window = self.inputs, self.window
        self._require_shape(*window.positions(image), image.shape[-1])
        self._require(window.dilation == (1, 1), "a pool has no dilation")
        self._require(
            all(max(window.padding[axis]) < window.kernel[axis] for axis in (0, 1)),
            "a pool's padding must be narrower than its kernel",
        )
        self._require(
            self.output == replace(image, name=self.name, shape=self.output.shape),
            "a pool keeps its input's type, scale and zero point",
        )
