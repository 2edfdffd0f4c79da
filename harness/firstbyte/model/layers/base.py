"""What all layers share. A layer holds all that is needed to run it alone."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from msgspec import Struct
from msgspec.structs import force_setattr

from ...errors import FirstbyteError
from ..tensor import MAX_AXES, Tensor, code_range, format_shape, long_axes
from ..window import Window

WHOLE_RANGE = (-(2**31), 2**31 - 1)
"""As a clamp, it stands for all the codes of the output's type."""


class Layer(Struct, frozen=True, eq=False, tag_field="op", forbid_unknown_fields=True):
    """A layer goes by the name of its output."""

    inputs: tuple[Tensor, ...]
    output: Tensor

    variadic: ClassVar[bool] = False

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

    @property
    def work(self) -> int:
        """Multiply-accumulates, or other taps of a window, for one input."""
        return self.macs

    @property
    def weight_bytes(self) -> int:
        """Of its weights, or its constant operand."""
        return 0

    def element_name(self, index: int) -> str | None:
        """The name of one output value, if they have names."""
        return None

    def __post_init__(self) -> None:
        counted = self.inputs if self.variadic else len(self.inputs) == 1
        self._require(counted, f"a {self.op} layer cannot have {len(self.inputs)} inputs")

    def _require(self, condition: object, problem: str) -> None:
        if not condition:
            raise FirstbyteError(f"{self.name}: {problem}.")

    def _require_shape(self, *shape: int) -> None:
        """Axes of length 1 change no byte, so an output may have or lack them."""
        self._require(
            long_axes(self.output.shape) == long_axes(shape),
            f"the output is {format_shape(shape)}, not {format_shape(self.output.shape)}",
        )

    def _require_image(self, window: Window, channels: int, copies: int = 1) -> None:
        shape = window.output_shape(self.inputs[0], channels)
        window.taps(self.inputs[0], copies)
        self._require_shape(*shape)
        self._require(self.output.shape[-3:] == shape[-3:], "its output must have three axes")

    def _require_rank(self, rank: int) -> None:
        """Of parameters that are given for each axis."""
        self._require(
            max(len(source.shape) for source in self.inputs) <= rank <= MAX_AXES,
            f"parameters for {rank} axes do not suit {format_shape(self.inputs[0].shape)}",
        )

    def _require_8_bits(self, *tensors: Tensor) -> None:
        types = {tensor.dtype for tensor in (*tensors, *self.inputs, self.output)}
        self._require(types in ({"int8"}, {"uint8"}), f"{self.op} takes all int8 or all uint8")

    def _require_same_codes(self, sources: Sequence[Tensor] = ()) -> None:
        self._require(
            all(
                source.quantization == self.output.quantization for source in sources or self.inputs
            ),
            f"{self.op} keeps its input's type, scale and zero point",
        )

    def _own(self, **dtypes: str) -> None:
        """Replace each array field with a read-only copy."""
        for field, dtype in dtypes.items():
            own_array(self, field, dtype, self.name)


class Clamped(Layer, frozen=True, eq=False, kw_only=True):
    clamp: tuple[int, int] = WHOLE_RANGE
    """The lowest and highest output code, with any ReLU folded in."""

    def __post_init__(self) -> None:
        super().__post_init__()
        low, high = code_range(self.output.dtype)
        if self.clamp == WHOLE_RANGE:
            force_setattr(self, "clamp", (low, high))
        self._require(
            low <= self.clamp[0] <= self.clamp[1] <= high,
            f"the clamp {self.clamp} is no range of {self.output.dtype}",
        )


class Opaque(Layer, frozen=True, eq=False, tag="opaque"):
    """A layer of which only the output's shape and type are known. No reference can run it."""

    variadic = True


def own_array(struct: Struct, field: str, dtype: str, owner: str) -> None:
    array = np.array(getattr(struct, field), order="C")
    if array.dtype != dtype:
        raise FirstbyteError(f"{owner}: {field} must be {dtype}, not {array.dtype}.")
    array.flags.writeable = False
    force_setattr(struct, field, array)
