"""The engine's networks as ordinary models. Every scale is 1, so every arithmetic is exact."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..model import Array, Layer, Model, Tensor
from ..model.layers import Dense, Neurons, Slice

_PLAIN = ("int8", 1.0, 0)
_ARITHMETIC = "float32"


class Shape(NamedTuple):
    inputs: int
    neurons: int
    relu: bool


class Weights(NamedTuple):
    """One dense layer, in int8."""

    matrix: Array
    bias: Array
    relu: bool


class Neuron(NamedTuple):
    name: str
    relu: bool
    bias: int
    edges: Sequence[tuple[int, int]]
    """Each a source's id and a weight."""


def dense_model(name: str, layers: Sequence[Weights]) -> Model:
    tensors = [_plain("input", layers[0].matrix.shape[1])]
    tensors += [_plain(f"layer{k}", len(layer.bias)) for k, layer in enumerate(layers)]
    dense = tuple(
        Dense(
            (tensors[k],),
            tensors[k + 1],
            matrix,
            bias.astype(np.int32),
            np.ones(1, np.float32),
            clamp=(_lowest(relu), 127),
        )
        for k, (matrix, bias, relu) in enumerate(layers)
    )
    return Model(name, (tensors[0],), dense, (tensors[-1].name,), _ARITHMETIC)


def graph_model(name: str, inputs: int, neurons: Sequence[Neuron], outputs: int) -> Model:
    """The outputs are the last neurons."""
    source, count = _plain("input", inputs), len(neurons)
    edges = np.array([edge for neuron in neurons for edge in neuron.edges], np.int32).reshape(-1, 2)
    graph = Neurons(
        (source,),
        _plain("neurons", count),
        starts=np.array([0, *accumulate(len(neuron.edges) for neuron in neurons)], np.int32),
        sources=edges[:, 0],
        weights=edges[:, 1].astype(np.int8),
        bias=np.array([neuron.bias for neuron in neurons], np.int8),
        lowest=np.array([_lowest(neuron.relu) for neuron in neurons], np.int8),
        names=tuple(neuron.name for neuron in neurons),
    )
    last = Slice((graph.output,), _plain("outputs", outputs), ((count - outputs, 1, outputs),))
    return Model(name, (source,), (graph, last), (last.name,), _ARITHMETIC)


def neurons_of(graph: Neurons) -> list[Neuron]:
    edges = list(zip(graph.sources.tolist(), graph.weights.tolist(), strict=True))
    return [
        Neuron(name, graph.lowest[k] == 0, graph.bias[k], edges[slice(*graph.starts[k : k + 2])])
        for k, name in enumerate(graph.names)
    ]


def is_native(layer: Layer) -> bool:
    """Whether the engine can compute a layer, if it is built large enough."""
    if any(tensor.quantization != _PLAIN for tensor in (*layer.inputs, layer.output)):
        return False
    if isinstance(layer, Dense):
        return bool(
            (layer.rows, layer.weight_zero_point, layer.integer) == (1, 0, None)
            and layer.clamp in [(0, 127), (-128, 127)]
            and (layer.weight_scales == 1).all()
            and (layer.bias == layer.bias.astype(np.int8)).all()
        )
    if isinstance(layer, Slice):
        count = layer.output.size
        return layer.ranges == ((layer.inputs[0].size - count, 1, count),)
    return isinstance(layer, Neurons) and set(layer.lowest.tolist()) <= {0, -128}


def _plain(name: str, size: int) -> Tensor:
    return Tensor(name, (size,), *_PLAIN)


def _lowest(relu: bool) -> int:
    return 0 if relu else -128
