"""Layers that only move codes.

Where parameters are given for more axes than the input has, it gains leading axes of length 1.
"""

import math

from ..tensor import MAX_AXES, code_range, with_rank
from ..window import Pair
from .base import Layer


class Movement(Layer, frozen=True, eq=False):
    @property
    def rank(self) -> int:
        return len(self.inputs[0].shape)

    @property
    def input_shape(self) -> tuple[int, ...]:
        return with_rank(self.inputs[0].shape, self.rank)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_rank(self.rank)
        self._require_same_codes()


class Reshape(Movement, frozen=True, eq=False, tag="reshape"):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(self.output.size == self.inputs[0].size, "it changes the number of values")


class Transpose(Movement, frozen=True, eq=False, tag="transpose"):
    order: tuple[int, ...]
    """Output axis i is input axis order[i]."""

    @property
    def rank(self) -> int:
        return len(self.order)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(sorted(self.order) == [*range(self.rank)], "its order is no permutation")
        self._require_shape(*(self.input_shape[axis] for axis in self.order))


class Slice(Movement, frozen=True, eq=False, tag="slice"):
    ranges: tuple[tuple[int, int, int], ...]
    """For each axis: the first index, the step, which may be negative, and the count."""

    @property
    def rank(self) -> int:
        return len(self.ranges)

    def __post_init__(self) -> None:
        super().__post_init__()
        for size, (first, step, count) in zip(self.input_shape, self.ranges, strict=True):
            inside = 0 <= first < size and 0 <= first + (count - 1) * step < size
            self._require(inside and 0 < abs(step) <= size, "it reads outside its input")
        self._require_shape(*(count for *_, count in self.ranges))


class Pad(Movement, frozen=True, eq=False, tag="pad"):
    padding: tuple[Pair, ...]
    """For each axis: the counts before and after."""
    fill: int

    @property
    def rank(self) -> int:
        return len(self.padding)

    def __post_init__(self) -> None:
        super().__post_init__()
        low, high = code_range(self.output.dtype)
        self._require(low <= self.fill <= high, f"its fill is not {self.output.dtype}")
        self._require(min(map(min, self.padding)) >= 0, "padding cannot be negative")
        self._require_shape(*map(sum, zip(self.input_shape, map(sum, self.padding), strict=True)))


class Blocks(Movement, frozen=True, eq=False):
    """On [image, one or two spatial axes, channel]."""

    block: tuple[int, ...]
    margins: tuple[Pair, ...]
    """Before and after each spatial axis: padded with the zero point, or cropped."""

    @property
    def rank(self) -> int:
        return len(self.block) + 2

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(
            1 <= len(self.block) == len(self.margins) <= 2
            and min(self.block) >= 1
            and min(map(min, self.margins)) >= 0,
            "it needs a block size and two margins for each of one or two spatial axes",
        )
        self._require_shape(*self.moved_shape(self.input_shape, self.block, self.margins))

    @staticmethod
    def moved_shape(
        shape: tuple[int, ...], block: tuple[int, ...], margins: tuple[Pair, ...]
    ) -> tuple[int, ...]:
        """The output's shape, with 0 for an axis that the block does not divide."""
        raise NotImplementedError


class SpaceToBatch(Blocks, frozen=True, eq=False, tag="space_to_batch"):
    """Output image (offset within the block × images + image) holds every block-th pixel."""

    @staticmethod
    def moved_shape(
        shape: tuple[int, ...], block: tuple[int, ...], margins: tuple[Pair, ...]
    ) -> tuple[int, ...]:
        images, *space, channels = shape
        sizes = (_divide(n + sum(m), b) for n, b, m in zip(space, block, margins, strict=True))
        return images * math.prod(block), *sizes, channels


class BatchToSpace(Blocks, frozen=True, eq=False, tag="batch_to_space"):
    """The inverse of space-to-batch."""

    @staticmethod
    def moved_shape(
        shape: tuple[int, ...], block: tuple[int, ...], margins: tuple[Pair, ...]
    ) -> tuple[int, ...]:
        images, *space, channels = shape
        sizes = (n * b - sum(m) for n, b, m in zip(space, block, margins, strict=True))
        return _divide(images, math.prod(block)), *sizes, channels


class Concat(Layer, frozen=True, eq=False, tag="concat"):
    """A uint8 input in another scale or zero point than the output's is rescaled."""

    axis: int
    """Counted from the end: the last is −1."""

    variadic = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(-MAX_AXES <= self.axis < 0, f"its axis must be −1 to −{MAX_AXES}")
        if self.output.dtype == "uint8":
            self._require_8_bits()
        else:
            self._require_same_codes()
        shapes = [list(with_rank(source.shape, MAX_AXES)) for source in self.inputs]
        total = sum(shape[self.axis] for shape in shapes)
        for shape in shapes:
            shape[self.axis] = total
            self._require(shape == shapes[0], "its inputs differ on another axis than its own")
        self._require_shape(*shapes[0])


def _divide(total: int, parts: int) -> int:
    return 0 if total % parts else total // parts
