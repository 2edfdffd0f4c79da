"""What the kernels share."""

from collections.abc import Callable

import numpy as np

from ...model import Array, Layer, Tensor
from ...model.layers import Clamped
from ...model.tensor import code_range, with_rank

Kernel = Callable[..., Array]
"""From a batch of codes for each of a layer's inputs to a batch of its output's codes."""

Requantize = Callable[[Array], Array]
"""From accumulators, channels last, to codes. They are int32 values, in any type that holds them
exactly, and it may overwrite them."""


def to_codes(layer: Layer, values: Array) -> Array:
    """Add the output's zero point to whole numbers, and clamp."""
    output = layer.output
    low, high = layer.clamp if isinstance(layer, Clamped) else code_range(output.dtype)
    return np.clip(values + output.zero_point, low, high).astype(output.dtype)


def centred(codes: Array, tensor: Tensor) -> Array:
    return codes.astype(np.int64) - tensor.zero_point


def every_code(tensor: Tensor) -> Array:
    """The 256 codes of an 8-bit tensor, in the order in which `look_up` wants a table."""
    return np.arange(256, dtype=np.uint8).view(tensor.dtype)


def look_up(table: Array, codes: Array) -> Array:
    return table.take(codes.view(np.uint8))


def ranked(batch: Array, rank: int) -> Array:
    """Give each input of a batch so many axes."""
    return batch.reshape(len(batch), *with_rank(batch.shape[1:], rank))


def images(batch: Array) -> Array:
    """A batch of stacks of images, as one stack."""
    return batch.reshape(-1, *batch.shape[-3:])
