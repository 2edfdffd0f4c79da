"""How a tensor lies in a file."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from ...errors import FirstbyteError
from ...model import Array, Tensor
from ...model.tensor import with_rank
from ..layout import Layout

Format = Literal["bin", "npy", "hex", "memb", "coe", "c", "text"]
Stride = Annotated[int, Meta(ge=1, le=1 << 32)]


class Encoding(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What is left out follows from the tensor and the file. Distances are in bytes."""

    format: Format | None = None
    offset: Annotated[int, Meta(ge=0, le=1 << 48)] | None = None
    layout: Layout | None = None
    strides: dict[Literal["h", "w", "c"], Stride] | list[Stride] | None = None
    """By axis, or for all in the layout's order. An axis without one follows on with no gap."""
    width: Annotated[int, Meta(ge=1, le=64)] | None = None
    """Bits in a value."""
    byte_order: Literal["little", "big"] | None = None
    signed: bool | None = None
    add: Annotated[int, Meta(ge=-(1 << 32), le=1 << 32)] | None = None
    """Turns a stored value into a code."""

    @property
    def placed(self) -> bool:
        """Whether the tensor is only a part of its file."""
        return self.offset is not None or self.strides is not None

    def over(self, default: Self) -> Self:
        """With the default's settings wherever this has none."""
        return replace(default, **{k: v for k, v in asdict(self).items() if v is not None})

    def bits(self, tensor: Tensor) -> int:
        return self.width or 8 * np.dtype(tensor.dtype).itemsize

    def positions(self, tensor: Tensor, size: int) -> Array:
        """Where each value starts, channels last, if each takes `size` bytes."""
        layout = self.layout or "hwc"
        *stack, height, width, channels = with_rank(tensor.shape, 3)
        lengths = {"n": math.prod(stack), "h": height, "w": width, "c": channels}
        given = self.strides or {}
        if isinstance(given, list):
            if len(given) != 3:
                raise FirstbyteError(f"list three strides, for {layout}, or name each: {{h = 32}}.")
            named = dict(zip(layout, given, strict=True))
        else:
            named = {str(axis): stride for axis, stride in given.items()}
        if len(tensor.shape) == 1:  # a vector has no rows to pad, whatever the images have
            named = {axis: stride for axis, stride in named.items() if axis == "c"}
        strides, extent = {}, size
        for axis in reversed("n" + layout):
            strides[axis] = named.get(axis, extent)
            extent = strides[axis] * lengths[axis]
        extent = size
        for axis in sorted(strides, key=strides.__getitem__):
            if lengths[axis] > 1 and strides[axis] < extent:
                raise FirstbyteError(
                    f"{tensor.name}'s values would overlap: the stride of {axis} is "
                    f"{strides[axis]:,} bytes, and it needs at least {extent:,}."
                )
            extent += strides[axis] * (lengths[axis] - 1)
        if extent > 1 << 48:
            raise FirstbyteError(f"{tensor.name}'s strides reach past any address.")
        n, h, w, c = np.ix_(*(np.arange(lengths[axis]) * strides[axis] for axis in "nhwc"))
        return np.ravel((self.offset or 0) + n + h + w + c)


PLAIN = Encoding()
