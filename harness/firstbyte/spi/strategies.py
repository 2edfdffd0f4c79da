"""Hypothesis strategies for the networks that a build of the engine can run."""

import numpy as np
from hypothesis import strategies as st
from msgspec.structs import replace

from ..model import Array, Model
from .build import Build
from .networks import Neuron, Weights, dense_model, graph_model

_MAGNITUDES = st.sampled_from([1, 2, 5, 20, 128])
"""Mostly small, since the engine never scales."""
_PATTERN = 101
"""Larger arrays repeat this many values. It is prime, so that their rows still differ."""


def networks(build: Build) -> st.SearchStrategy[Model]:
    dense = dense_networks(build)
    return dense | graph_networks(build) if build.graphs else dense


@st.composite
def dense_networks(draw: st.DrawFn, build: Build, *, max_layers: int = 5) -> Model:
    count, width = draw(st.integers(1, max_layers)), draw(sizes(build, build.n_inputs))
    room, layers = build.capacity // (4 * count), []
    for left in reversed(range(count)):
        most = min(build.n_neurons, build.n_inputs if left else room, room // build.padded(width))
        neurons = draw(sizes(build, max(1, most)))
        matrix = draw(codes(neurons * width)).reshape(neurons, width)
        layers.append(Weights(matrix, draw(codes(neurons)), draw(st.booleans())))
        width = neurons
    return replace(dense_model("dense", layers), input_reach=min(127, draw(_MAGNITUDES)))


@st.composite
def graph_networks(draw: st.DrawFn, build: Build, *, max_neurons: int = 12) -> Model:
    count = draw(st.integers(1, min(max_neurons, build.n_total - 1)))
    inputs = draw(sizes(build, min(build.n_total - count, build.capacity // 4)))
    neurons = []
    for out_id in range(inputs, inputs + count):
        edges = draw(sizes(build, min(build.max_conn, 128)) | st.just(0))
        # Counted back from the neuron itself, so that neurons often feed one another.
        back = st.integers(1, min(out_id, 4)) | st.integers(1, out_id)
        sources = [out_id - draw(back) for _ in range(edges)]
        bias, *weights = draw(codes(1 + edges)).tolist()
        pairs = list(zip(sources, weights, strict=True))
        neurons.append(Neuron(f"n{out_id}", draw(st.booleans()), bias, pairs))
    model = graph_model("graph", inputs, neurons, draw(st.integers(1, count)))
    return replace(model, input_reach=min(127, draw(_MAGNITUDES)))


def sizes(build: Build, limit: int) -> st.SearchStrategy[int]:
    """Up to a little over two groups of lanes, and now and then the limit itself."""
    usual = min(limit, 2 * build.parallel + 2)
    return st.integers(1, usual + 1).map(lambda size: size if size <= usual else limit)


@st.composite
def codes(draw: st.DrawFn, count: int) -> Array:
    """int8 values of one magnitude, which shrink to zero."""
    size = min(count, _PATTERN)
    drawn = np.frombuffer(draw(st.binary(min_size=size, max_size=size)), np.int8)
    return np.resize(np.fmod(drawn.astype(int), draw(_MAGNITUDES) + 1), count).astype(np.int8)
