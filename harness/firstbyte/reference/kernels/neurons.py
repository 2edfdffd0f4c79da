"""A sparse graph, one neuron at a time."""

import numpy as np

from ...model import Array
from ...model.layers import Neurons
from ..rounding import Rounding
from .base import Kernel


def neurons(layer: Neurons, _: Rounding) -> Kernel:
    first = layer.inputs[0].size

    def kernel(batch: Array) -> Array:
        signals = np.zeros((len(batch), first + layer.output.size), np.int64)
        signals[:, :first] = batch.reshape(len(batch), -1)
        for k in range(layer.output.size):
            edges = slice(layer.starts[k], layer.starts[k + 1])
            total = layer.bias[k] + signals[:, layer.sources[edges]] @ layer.weights[edges]
            signals[:, first + k] = total.clip(layer.lowest[k], 127)
        return signals[:, first:].astype(np.int8)

    return kernel
