"""The geometry of a sliding window."""

import math

from msgspec import Struct

from ..errors import FirstbyteError
from .tensor import MAX_VALUES, Tensor, format_shape

MAX_TAPS = 1 << 28

Pair = tuple[int, int]


class Window(Struct, frozen=True, forbid_unknown_fields=True):
    """Each field is (rows, columns); padding is ((top, bottom), (left, right))."""

    kernel: Pair
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    padding: tuple[Pair, Pair] = ((0, 0), (0, 0))

    def __post_init__(self) -> None:
        if not all(1 <= n < MAX_VALUES for n in self.kernel + self.stride + self.dilation):
            raise FirstbyteError(f"Kernel, stride and dilation must be 1 to {MAX_VALUES - 1:,}.")
        if min(self.padding[0] + self.padding[1]) < 0:
            raise FirstbyteError("Padding cannot be negative.")

    @property
    def span(self) -> Pair:
        """Input rows and columns from the first tap to the last."""
        rows, columns = ((k - 1) * d + 1 for k, d in zip(self.kernel, self.dilation, strict=True))
        return rows, columns

    def same_padding(self, image: Tensor) -> tuple[Pair, Pair]:
        """TensorFlow's SAME: an odd row or column of padding goes after the data."""

        def pad(axis: int) -> Pair:
            size, stride = _hwc(image)[axis], self.stride[axis]
            total = max(0, (size - 1) // stride * stride + self.span[axis] - size)
            return total // 2, total - total // 2

        return pad(0), pad(1)

    def output_shape(self, image: Tensor, channels: int) -> tuple[int, ...]:
        """The input may be a stack of images, as after space-to-batch."""
        *size, _ = _hwc(image)
        padded = [size[axis] + sum(self.padding[axis]) for axis in (0, 1)]
        rows, columns = ((padded[a] - self.span[a]) // self.stride[a] + 1 for a in (0, 1))
        if rows < 1 or columns < 1:
            raise FirstbyteError(
                f"A {format_shape(self.span)} window does not fit {image.name}, "
                f"which is {format_shape(padded)} with its padding."
            )
        return *image.shape[:-3], rows, columns, channels

    def taps(self, image: Tensor, copies: int = 1) -> int:
        """Values read over all positions, with `copies` of each channel. Raises past the limits.

        Those keep every index within int32, in a kernel's scratch as well.
        """
        *size, _ = _hwc(image)
        *_, rows, columns, _ = self.output_shape(image, 1)
        depth = image.size // math.prod(size) * copies
        height, width = (size[axis] + sum(self.padding[axis]) for axis in (0, 1))
        # A row that the stride skips counts too, since a kernel may still gather it.
        taps = max(rows * self.kernel[0], height) * columns * self.kernel[1] * depth
        if height * width * depth > MAX_VALUES or taps > MAX_TAPS:
            raise FirstbyteError(
                f"The window on {image.name} is too large. The limits are {MAX_VALUES:,} padded "
                f"values, and {MAX_TAPS:,} taps over all positions."
            )
        return taps


def _hwc(image: Tensor) -> tuple[int, ...]:
    if len(image.shape) not in (3, 4):
        raise FirstbyteError(
            f"A window needs height×width×channels, but {image.name} is "
            f"{format_shape(image.shape)}."
        )
    return image.shape[-3:]
