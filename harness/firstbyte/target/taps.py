"""The names under which a port shows its tensors: "conv1", "conv1.chw", or a TFLite index, "17"."""

import re
from dataclasses import dataclass
from typing import cast

import numpy as np

from ..errors import FirstbyteError, unknown
from ..formats.layout import Layout, from_stored
from ..model import CLASS, Array, Model, format_shape


@dataclass(frozen=True)
class Tap:
    name: str
    """Of a layer or an input as the model spells it, or "class"."""
    shape: tuple[int, ...]
    dtype: str
    layout: Layout = "hwc"

    def decode(self, data: bytes) -> Array:
        """The codes in a copy of little-endian memory."""
        expected = np.prod(self.shape) * np.dtype(self.dtype).itemsize
        if len(data) != expected:
            raise FirstbyteError(
                f"The tap of {self.name} holds {len(data):,} bytes, but {self.name} has "
                f"{expected:,} ({format_shape(self.shape)} {self.dtype})."
            )
        return from_stored(np.frombuffer(data, self.dtype), self.shape, self.layout)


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
        layout: Layout = "hwc"
        marked = re.fullmatch(r"(.+)[.:]n?(hwc|hcw|whc|wch|chw|cwh)", name)
        if marked and name not in self._tensors:
            name, layout = marked[1], cast(Layout, marked[2])
        tensor = self._tensors.get(name)
        return Tap(tensor.name, tensor.shape, tensor.dtype, layout) if tensor else None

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
