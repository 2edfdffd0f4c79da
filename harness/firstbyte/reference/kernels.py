"""One kernel an operator. A kernel maps batches of input codes to a batch of output codes."""

from collections.abc import Callable
from functools import singledispatch

import numpy as np

from ..model import Array, Layer
from ..model.layers import Conv, Dense, MaxPool
from .accumulate import Accumulator
from .arithmetic import Arithmetic
from .windows import im2col, largest, pad, slide

Kernel = Callable[..., Array]

_BLOCK = 1 << 19
"""Values to work on at once, so that a convolution's patches and sums stay in cache."""


@singledispatch
def prepare(layer: Layer, arithmetic: Arithmetic) -> Kernel:
    """Do once whatever does not depend on the input."""
    raise NotImplementedError(layer.op)


@prepare.register
def _conv(layer: Conv, arithmetic: Arithmetic) -> Kernel:
    accumulate, requantize = Accumulator(layer), arithmetic.rules[layer.op](layer)
    rows, columns, channels = layer.output.shape
    step = max(1, _BLOCK // (rows * columns * (layer.weights[0].size + channels)))

    def conv(images: Array) -> Array:
        output = np.empty((len(images), rows, columns, channels), layer.output.dtype)
        padded = pad(images, layer.window, layer.inputs[0].zero_point)
        windows = slide(padded.astype(accumulate.dtype), layer.window)
        for start in range(0, len(images), step):
            codes = requantize(accumulate(im2col(windows[start : start + step])))
            output[start : start + step] = codes.reshape(-1, rows, columns, channels)
        return output

    return conv


@prepare.register
def _dense(layer: Dense, arithmetic: Arithmetic) -> Kernel:
    accumulate, requantize = Accumulator(layer), arithmetic.rules[layer.op](layer)
    return lambda batch: requantize(accumulate(batch.reshape(len(batch), -1)))


@prepare.register
def _max_pool(layer: MaxPool, arithmetic: Arithmetic) -> Kernel:
    return lambda images: largest(images, layer.window, np.iinfo(images.dtype).min)


def first_maximum(outputs: Array) -> Array:
    """The class of each input in a batch."""
    classes: Array = outputs.reshape(len(outputs), -1).argmax(axis=1)
    return classes
