"""One kernel an operator. A kernel maps batches of input codes to a batch of output codes."""

from collections.abc import Callable
from functools import singledispatch

import numpy as np

from ..model import Array, Conv, Dense, Layer, MaxPool
from .accumulate import Accumulator
from .arithmetic import Arithmetic
from .windows import largest, slide

Kernel = Callable[..., Array]

_BLOCK = 1 << 17
"""Values to work on at once, so that a convolution's patches and sums stay in cache."""


@singledispatch
def prepare(layer: Layer, arithmetic: Arithmetic) -> Kernel:
    """Do once whatever does not depend on the input."""
    raise NotImplementedError(layer.op)


@prepare.register
def _conv(layer: Conv, arithmetic: Arithmetic) -> Kernel:
    accumulate, requantize = Accumulator(layer), arithmetic.rules[layer.op]
    rows, columns, channels = layer.output.shape
    step = max(1, _BLOCK // (rows * columns * (layer.weights[0].size + channels)))

    def conv(images: Array) -> Array:
        output = np.empty((len(images), rows, columns, channels), layer.output.dtype)
        for start in range(0, len(images), step):
            block = slice(start, start + step)
            # Padding with 0 after centring is padding with the zero point.
            patches = slide(accumulate.centre(images[block]), layer.window, 0)
            output[block] = requantize(accumulate(patches), layer).reshape(output[block].shape)
        return output

    return conv


@prepare.register
def _dense(layer: Dense, arithmetic: Arithmetic) -> Kernel:
    accumulate, requantize = Accumulator(layer), arithmetic.rules[layer.op]
    return lambda vectors: requantize(accumulate(accumulate.centre(vectors)), layer)


@prepare.register
def _max_pool(layer: MaxPool, arithmetic: Arithmetic) -> Kernel:
    return lambda images: largest(images, layer.window, np.iinfo(images.dtype).min)


def first_maximum(outputs: Array) -> Array:
    """The class of each input in a batch."""
    classes: Array = outputs.reshape(len(outputs), -1).argmax(axis=1)
    return classes
