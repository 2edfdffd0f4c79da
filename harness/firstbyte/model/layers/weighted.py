"""Layers that multiply and accumulate."""

from typing import Literal

import numpy as np
from msgspec import Struct

from ..tensor import Array, float32_scales, format_shape
from ..window import Window
from .base import Clamped, own_array

IntegerRounding = Literal["floor", "truncate", "half_up", "half_away", "half_even"]


class IntegerScale(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """A layer's own rule, whatever the arithmetic: (accumulator × multiplier) >> shift."""

    multipliers: np.ndarray
    shifts: np.ndarray
    """Both int32: one, or one for each output channel."""
    rounding: IntegerRounding = "floor"
    wraps: bool = False
    """Whether a result outside the output's type keeps its low bits, before it is clamped."""
    bias_after: bool = False
    """Whether the bias is added after the shift, rather than to the accumulator."""


class _Options(Clamped, frozen=True, eq=False, kw_only=True):
    weight_zero_point: int = 0
    """uint8 weights are held as int8, with 128 taken off them and off this."""
    integer: IntegerScale | None = None


class Weighted(_Options, frozen=True, eq=False):
    """bias + Σ (x − input zero point) × (weight − weight zero point), requantized and clamped."""

    weights: np.ndarray
    """int8, with the output channel first."""
    bias: np.ndarray
    """int32, one for each output channel."""
    weight_scales: np.ndarray
    """float32: one, or one for each output channel."""

    @property
    def macs(self) -> int:
        return self.output.size * int(self.weights[0].size)

    @property
    def weight_bytes(self) -> int:
        return self.weights.size

    def __post_init__(self) -> None:
        super().__post_init__()
        self._own(weights="int8", bias="int32", weight_scales="float32")
        channels = self.output.shape[-1]
        self._require(
            self.weights.shape[:1] == self.bias.shape == (channels,),
            f"{channels} output channels need as many filters and biases, but the weights are "
            f"{format_shape(self.weights.shape)} and the bias is {format_shape(self.bias.shape)}",
        )
        self._require(self.weights.size, "it has no weights")
        self._require(-128 <= self.weight_zero_point <= 127, "the weights' zero point is not int8")
        self._require(self.inputs[0].dtype != "int32", "its input can have at most 16 bits")
        self._require_for_channels("weight scale", self.weight_scales)
        scales = float32_scales(self.weight_scales, self.name)
        with np.errstate(over="ignore"):
            ratios = scales * self.inputs[0].scale / self.output.scale
        self._require(np.isfinite(ratios).all(), "the ratio of its scales overflows float32")

        if rule := self.integer:
            for field in "multipliers", "shifts":
                own_array(rule, field, "int32", self.name)
                self._require_for_channels(field[:-1], getattr(rule, field))
            self._require(rule.multipliers.min() >= 0, "a multiplier cannot be negative")
            self._require(0 <= rule.shifts.min() <= rule.shifts.max() <= 62, "a shift is 0 to 62")
        else:
            self._require(self.output.dtype != "int32", "an int32 output needs an integer scale")

    def _require_for_channels(self, what: str, values: Array) -> None:
        self._require(
            values.shape in [(1,), self.bias.shape],
            f"give one {what} or {len(self.bias)}, not {format_shape(values.shape)}",
        )

    def _require_filters(self, window: Window, *depth: int, copies: int = 1) -> None:
        (image,), expected = self.inputs, (len(self.weights), *window.kernel, *depth)
        self._require_image(window, len(self.weights), copies)
        self._require(
            self.weights.shape == expected,
            f"the weights are {format_shape(self.weights.shape)}, but {image.name} needs "
            f"{format_shape(expected)} (output, row, column{', input' * len(depth)})",
        )


class Conv(Weighted, frozen=True, eq=False, tag="conv"):
    """Weights are [output channel, kernel row, kernel column, input channel of its group].

    Padding holds the input's zero point.
    """

    window: Window
    groups: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        channels = self.inputs[0].shape[-1]
        self._require(
            self.groups >= 1 and channels % self.groups == len(self.weights) % self.groups == 0,
            f"{self.groups} groups do not divide its input and output channels",
        )
        self._require_filters(self.window, channels // self.groups)


class Depthwise(Weighted, frozen=True, eq=False, tag="depthwise"):
    """Weights are [output channel, kernel row, kernel column].

    Output channel c reads input channel c // multiplier.
    """

    window: Window

    @property
    def multiplier(self) -> int:
        return len(self.weights) // self.inputs[0].shape[-1]

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(
            len(self.weights) % self.inputs[0].shape[-1] == 0,
            "its output channels are no multiple of its input channels",
        )
        self._require_filters(self.window, copies=self.multiplier)


class Dense(Weighted, frozen=True, eq=False, tag="dense"):
    """Weights are [output, input]. The input is read flat, as one row or several."""

    @property
    def rows(self) -> int:
        return self.output.size // len(self.weights)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(
            self.weights.ndim == 2 and self.rows * self.weights.shape[1] == self.inputs[0].size,
            f"the weights are {format_shape(self.weights.shape)} (output, input), but "
            f"{self.inputs[0].name} has {self.inputs[0].size:,} values",
        )
