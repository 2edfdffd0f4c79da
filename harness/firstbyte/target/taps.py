"""The names under which a port shows its tensors: "conv1", "conv1.chw", or a TFLite index, "17"."""

import re
from dataclasses import dataclass

import numpy as np

from ..errors import FirstbyteError, unknown
from ..model import CLASS, Array, Model, Tensor, format_shape
from ..model.tensor import with_rank


@dataclass(frozen=True)
class Tap:
    name: str
    """Of a layer or an input as the model spells it, or "class"."""
    shape: tuple[int, ...]
    dtype: str
    layout: str = "hwc"
    """The order in memory of the last three axes, slowest first."""

    @classmethod
    def of(cls, tensor: Tensor, layout: str = "hwc") -> "Tap":
        axes = layout.lower().removeprefix("n")
        if sorted(axes) != sorted("hwc"):
            raise FirstbyteError(f"A layout is an order of h, w and c, as in chw, not {layout!r}.")
        return cls(tensor.name, tensor.shape, tensor.dtype, axes)

    def arrange(self, values: Array) -> Array:
        """From the tap's layout to the model's. There must be as many values as the tensor has."""
        *stack, height, width, channels = with_rank(self.shape, 3)
        sizes = {"h": height, "w": width, "c": channels}
        stored = values.reshape(*stack, *(sizes[axis] for axis in self.layout))
        ordered: Array = np.einsum(f"...{self.layout}->...hwc", stored)
        return ordered.reshape(self.shape)

    def decode(self, data: bytes) -> Array:
        """The codes in a copy of little-endian memory."""
        expected = np.prod(self.shape) * np.dtype(self.dtype).itemsize
        if len(data) != expected:
            raise FirstbyteError(
                f"The tap of {self.name} holds {len(data):,} bytes, but {self.name} has "
                f"{expected:,} ({format_shape(self.shape)} {self.dtype})."
            )
        return self.arrange(np.frombuffer(data, self.dtype))


class Taps:
    """Finds what a name stands for, whatever its letter case."""

    def __init__(self, model: Model) -> None:
        tensors = {t.name: t for t in (*model.inputs, *(layer.output for layer in model.layers))}
        indices = model.origin.tensors if model.origin else {}
        self._layers = [layer.name for layer in model.layers]
        self._indexed = bool(indices)
        self._tensors = {str(index): tensors[name] for name, index in reversed(indices.items())}
        self._tensors |= {name.lower(): tensor for name, tensor in tensors.items()}

    def get(self, name: str) -> Tap | None:
        name = name.lower()
        if name == CLASS:
            return Tap(CLASS, (1,), "int32")
        if name in self._tensors:
            return Tap.of(self._tensors[name])
        marked = re.fullmatch(r"(.+)[.:]n?(hwc|hcw|whc|wch|chw|cwh)", name)
        if marked and marked[1] in self._tensors:
            return Tap.of(self._tensors[marked[1]], marked[2])
        return None

    def find(self, name: str) -> Tap:
        if tap := self.get(name):
            return tap
        if name.partition(".")[0].isdecimal():
            raise FirstbyteError(
                f"No layer equals the TFLite tensor {name}. `firstbyte info` lists those that do."
                if self._indexed
                else f"{name} looks like a tensor's index, but the model is not from a .tflite."
            )
        raise unknown("layer", name, self._layers)
