"""Weights as each framework keeps them, put in the order that the layers hold them."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ...errors import FirstbyteError
from ..tensor import Array, Tensor

WeightLayout = Literal["ohwi", "oihw", "hwio"]
"""Of TensorFlow Lite, PyTorch and Keras: output channel, kernel row and column, input channel."""


def conv_filters(layer: str, weights: ArrayLike, layout: str) -> Array:
    return _with_axes(layer, weights, 4).transpose([layout.index(axis) for axis in "ohwi"])


def depthwise_filters(layer: str, weights: ArrayLike, layout: str) -> Array:
    """With four axes as the framework has them, or with three, leaving out the input channel."""
    if np.ndim(weights) == 3:
        weights = np.expand_dims(weights, layout.index("i"))
    filters = conv_filters(layer, weights, layout)
    # TensorFlow keeps the channels on the input axis, and Keras the multiplier on the output's.
    return filters.transpose(3, 0, 1, 2).reshape(-1, *filters.shape[1:3])


def dense_matrix(layer: str, weights: ArrayLike, layout: str, source: Tensor) -> Array:
    matrix = _with_axes(layer, weights, 2)
    if layout == "hwio":
        return matrix.T
    if layout == "oihw" and matrix.shape[1] == source.size:
        by_channel = matrix.reshape(len(matrix), source.shape[-1], -1)
        return by_channel.transpose(0, 2, 1).reshape(matrix.shape)
    return matrix


def _with_axes(layer: str, weights: ArrayLike, axes: int) -> Array:
    array = np.asarray(weights)
    if array.ndim != axes or not array.size:
        raise FirstbyteError(
            f"{layer}: the weights should have {axes} axes, none empty, not shape {array.shape}."
        )
    return array
