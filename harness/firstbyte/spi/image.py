"""Networks as the engine's RAM holds them."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..model import Array
from .build import Build
from .networks import Neuron, Shape
from .protocol import DENSE_DESCRIPTOR, EDGE, GRAPH_DESCRIPTOR, LINEAR, RELU


def dense_size(shapes: Iterable[Shape]) -> int:
    """Of the weights and biases."""
    return sum((shape.inputs + 1) * shape.neurons for shape in shapes)


def dense_table(shapes: Iterable[Shape], weights_base: int) -> bytes:
    """For each layer's weights and then its biases, without gaps."""
    descriptors = []
    for inputs, neurons, relu in shapes:
        biases, activation = weights_base + inputs * neurons, RELU if relu else LINEAR
        descriptors.append(DENSE_DESCRIPTOR.pack(weights_base, biases, activation, inputs, neurons))
        weights_base = biases + neurons
    return b"".join(descriptors)


def dense_values(matrix: Array, bias: Array, build: Build) -> bytes:
    """One layer's, with each row padded by zero weights."""
    padding = build.padded(matrix.shape[1]) - matrix.shape[1]
    return np.pad(matrix, [(0, 0), (0, padding)]).tobytes() + bias.astype(np.int8).tobytes()


def graph_image(
    inputs: int, neurons: Sequence[Neuron], edges_base: int, build: Build
) -> tuple[bytes, list[bytes]]:
    """The table, and the padded blocks of edges that lie back to back from `edges_base`."""
    descriptors, blocks = [], []
    for out_id, (_, relu, bias, edges) in enumerate(neurons, inputs):
        count, activation = max(1, len(edges)), RELU if relu else LINEAR  # no edges is a fault
        descriptors.append(GRAPH_DESCRIPTOR.pack(edges_base, count, out_id, activation, bias, 0))
        block = b"".join(EDGE.pack(source, weight, 0) for source, weight in edges)
        blocks.append(block.ljust(build.padded(count) * EDGE.size, b"\0"))
        edges_base += len(blocks[-1])
    return b"".join(descriptors), blocks
