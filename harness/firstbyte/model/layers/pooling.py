"""Layers that reduce windows, or whole axes, to one value."""

import math

from ..tensor import MAX_AXES, with_rank
from ..window import Window
from .base import Clamped, Layer


class Pool(Clamped, frozen=True, eq=False):
    """It works on raw codes. Padding takes no part."""

    window: Window

    @property
    def work(self) -> int:
        return self.window.taps(self.inputs[0])

    def __post_init__(self) -> None:
        super().__post_init__()
        (image,), window = self.inputs, self.window
        self._require_image(window, image.shape[-1])
        self._require(window.dilation == (1, 1), "a pool has no dilation")
        self._require(
            all(max(window.padding[axis]) < window.kernel[axis] for axis in (0, 1)),
            "a pool's padding must be narrower than its kernel",
        )
        self._require_same_codes()


class MaxPool(Pool, frozen=True, eq=False, tag="max_pool"):
    pass


class AveragePool(Pool, frozen=True, eq=False, tag="average_pool"):
    pass


class Reduction(Layer, frozen=True, eq=False):
    axes: tuple[int, ...]
    """Counted from the end: the last is −1."""

    @property
    def count(self) -> int:
        """The values that go into each output."""
        return self.inputs[0].size // self.output.size

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(
            len(set(self.axes) & set(range(-MAX_AXES, 0))) == len(self.axes),
            f"its axes must differ, and be −1 to −{MAX_AXES}",
        )
        shape = with_rank(self.inputs[0].shape, MAX_AXES)
        self._require_shape(*(shape[a] for a in range(-MAX_AXES, 0) if a not in self.axes))


class Mean(Reduction, frozen=True, eq=False, tag="mean"):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_8_bits()
        self._require(math.log2(self.count) <= 23, "a sum of so many codes could overflow 32 bits")


class ReduceMax(Reduction, frozen=True, eq=False, tag="reduce_max"):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_same_codes()
