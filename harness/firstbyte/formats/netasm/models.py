"""A source as a model."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ...errors import FirstbyteError, about
from ...model import Model
from ...spi.headroom import input_reach, seeded_weights
from ...spi.image import dense_size
from ...spi.networks import Weights, dense_model, graph_model
from .parser import read, read_bytes
from .source import DenseSource

MAX_WEIGHTS = 1 << 24
"""All that the engine can address."""


def load(path: Path, seed: int = 0) -> Model:
    """A dense net's weights come from NAME.weights.bin beside it, or else from the seed."""
    source = read(path)
    with about(path):
        if isinstance(source, DenseSource):
            model = _dense(source, path, seed)
        else:
            model = graph_model(path.stem, source.inputs, source.neurons, source.outputs)
    return replace(model, input_reach=input_reach(model))


def read_weights(path: Path, source: DenseSource) -> bytes:
    """Raw int8, as it lies in RAM: each layer's weights, neuron by neuron, and then its biases."""
    with about(path):
        data, size = read_bytes(path), dense_size(source.shapes)
        if len(data) != size:
            raise FirstbyteError(
                f"it holds {len(data):,} bytes, but the layers need {size:,}: "
                "for each, its int8 weights and then its int8 biases."
            )
    return data


def _dense(source: DenseSource, path: Path, seed: int) -> Model:
    if (size := dense_size(source.shapes)) > MAX_WEIGHTS:
        raise FirstbyteError(f"it has {size:,} weights and biases; the limit is {MAX_WEIGHTS:,}.")
    file = path.with_suffix(".weights.bin")
    if file.exists():
        values, layers = np.frombuffer(read_weights(file, source), np.int8), []
        for inputs, neurons, relu in source.shapes:
            matrix, bias, values = np.split(values, [inputs * neurons, (inputs + 1) * neurons])
            layers.append(Weights(matrix.reshape(neurons, inputs), bias, relu))
        note = f"The weights come from {file.name}."
    else:
        layers = seeded_weights(source.shapes, seed)
        note = f"The weights come from seed {seed}, as there is no {file.name}."
    return replace(dense_model(path.stem, layers), notes=(note,))
