"""Strategies for whole runs: the frames that load a network, start it and read its results."""

from typing import NamedTuple

from hypothesis import strategies as st

from ...spi import protocol
from ...spi.build import Build
from ...spi.protocol import DENSE_DESCRIPTOR, EDGE, GRAPH_DESCRIPTOR, Op, read_ram, set_bases
from ...spi.strategies import codes, sizes

_BYTES = st.integers(0, 255)
_ACTIVATIONS = st.integers(0, 3) | _BYTES
_WIDEST = 256
"""Wider layers cost much time on the link, and `check` covers them."""
_JUNK = b"\x5a"


class Scenario(NamedTuple):
    setup: list[bytes]
    """First the RAM, then any net type, then the registers."""
    launch: bytes
    readback: list[bytes]


class _Image:
    """All that a run needs, to be written as one frame. The table comes first."""

    def __init__(self, draw: st.DrawFn, build: Build, table_size: int) -> None:
        self._draw, self._origin, self._data = draw, draw(addresses(build)), bytes(table_size)
        self.readback: list[bytes] = []

    def put(self, data: bytes) -> int:
        self._data += data
        return self._origin + len(self._data) - len(data)

    def values(self, count: int) -> int:
        return self.put(self._draw(codes(count)).tobytes())

    def buffer(self, size: int) -> int:
        """Junk, one byte longer than the run may write."""
        address = self.put(_JUNK * (size + 1))
        self.readback.append(read_ram(address, size + 1))
        return address

    def setup(self, kind: int, table: bytes, **registers: int) -> list[bytes]:
        unkept = self._draw(_BYTES) << 16
        registers = {
            k: v if k.endswith(("base", "addr")) else v | unkept for k, v in registers.items()
        }
        load = protocol.write_ram(self._origin, table + self._data[len(table) :])
        return [load, Op.SET_NET_TYPE.frame(kind), *set_bases(table_base=self._origin, **registers)]


def addresses(build: Build) -> st.SearchStrategy[int]:
    """Also those that wrap, or have bits which the engine drops."""
    top = 1 << build.addr_width
    if build.capacity < top:
        return st.integers(0, build.capacity // 2)
    return st.just(0) | st.integers(0, 0xFFFFFF) | st.integers(top - 64, top - 1)


def scenarios(build: Build) -> st.SearchStrategy[Scenario]:
    kinds = [_dense(build), _graph(build)] * 3 if build.graphs else [_dense(build)] * 6
    return st.sampled_from([*kinds, _leftovers(build)]).flatmap(lambda kind: kind)


@st.composite
def _leftovers(draw: st.DrawFn, build: Build) -> Scenario:
    """START on the registers as they are, which at first is as a hardware reset leaves them."""
    values = draw(codes(min(max(build.n_inputs, build.n_neurons), 1024))).tobytes()
    smaller = draw(st.sampled_from([{"n_neurons": 1}, {"n_inputs": 0}]))
    setup = [protocol.write_ram(0, values), *set_bases(**smaller)]
    return Scenario(setup, Op.START.frame(), [Op.READ_OUTPUT.frame(then=len(values) + 1)])


@st.composite
def _dense(draw: st.DrawFn, build: Build) -> Scenario:
    shapes = []
    for _ in range(draw(st.integers(1, 4))):
        inputs = build.padded(draw(sizes(build, min(build.n_inputs, _WIDEST))))
        inputs *= draw(st.integers(0, 7)) < 7
        shapes.append((inputs, draw(sizes(build, min(build.n_neurons, _WIDEST // (inputs or 1))))))
    image = _Image(draw, build, len(shapes) * DENSE_DESCRIPTOR.size)
    x_base = image.values(shapes[0][0])
    layers = [
        (image.values(inputs * neurons), image.values(neurons), draw(_ACTIVATIONS), inputs, neurons)
        for inputs, neurons in shapes
    ]
    width = max(shapes[0][1], *(max(shape) for shape in shapes[1:]), 0)
    setup = image.setup(
        draw(st.just(protocol.DENSE) | _BYTES),
        b"".join(DENSE_DESCRIPTOR.pack(*layer) for layer in layers),
        x_base=x_base,
        buf_a_base=image.buffer(width),
        buf_b_base=image.buffer(width),
        **dict(zip(DENSE_DESCRIPTOR.widths, layers[0], strict=True)),
    )
    launch = draw(st.sampled_from([Op.RUN_NETWORK.frame(len(layers))] * 2 + [Op.START.frame()]))
    outputs = Op.READ_OUTPUT.frame(then=min(width, build.n_neurons) + 1)
    return Scenario(setup, launch, [*image.readback, outputs])


class _Neuron(NamedTuple):
    out_id: int
    n_conn: int
    edges: list[tuple[int, int]]
    """Padding included."""


def _graph(build: Build) -> st.SearchStrategy[Scenario]:
    return _neurons(build).flatmap(lambda neurons: _laid_out(build, neurons))


@st.composite
def faulty_graphs(draw: st.DrawFn, build: Build) -> list[Scenario]:
    """One graph, with one of its neurons spoiled in every way in turn."""
    neurons = draw(_neurons(build))
    k = draw(st.integers(0, len(neurons) - 1))
    out_id, _, edges = sound = neurons[k]
    far = draw(st.integers(build.n_total, 0xFFFF))
    faulty = [
        sound._replace(edges=[(out_id, 1), *edges[1:]]),
        sound._replace(edges=[*edges[:-1], (out_id + 1, 0)]),
        sound._replace(edges=[(far, 1), *edges[1:]]),
        sound._replace(out_id=build.n_total),
        sound._replace(out_id=far),
        sound._replace(n_conn=0),
    ]
    return [draw(_laid_out(build, [*neurons[:k], each, *neurons[k + 1 :]])) for each in faulty]


@st.composite
def _neurons(draw: st.DrawFn, build: Build) -> list[_Neuron]:
    ids, neurons = list(range(draw(st.just(build.parallel) | st.integers(1, 6)))), list[_Neuron]()
    for _ in range(draw(st.integers(1, 4))):
        out_id = ids[-1] + 1
        if neurons and out_id < build.n_total:
            out_id = draw(st.just(out_id) | st.integers(out_id, build.n_total - 1))
        n_conn = draw(sizes(build, min(build.max_conn, _WIDEST)))
        # An engine sums its padding like any edge, so now and then that is not zero.
        filled = build.padded(n_conn) if draw(st.booleans()) else n_conn
        picks, weights = draw(st.binary(min_size=filled, max_size=filled)), draw(codes(filled))
        edges = [(ids[~pick % len(ids)], weights[i]) for i, pick in enumerate(picks)]
        neurons.append(_Neuron(out_id, n_conn, edges + [(0, 0)] * (-filled % build.parallel)))
        ids.append(out_id)
    return neurons


@st.composite
def _laid_out(draw: st.DrawFn, build: Build, neurons: list[_Neuron]) -> Scenario:
    count, table = len(neurons), b""
    image = _Image(draw, build, count * GRAPH_DESCRIPTOR.size)
    inputs = min(neurons[0].out_id, build.n_total)
    x_base = image.values(min(inputs, max(6, build.parallel)))
    for (out_id, n_conn, edges), bias in zip(neurons, draw(codes(count)), strict=True):
        conn_ptr = image.put(b"".join(EDGE.pack(*edge, 0) for edge in edges))
        table += GRAPH_DESCRIPTOR.pack(conn_ptr, n_conn, out_id, draw(_ACTIVATIONS), bias, 0)
    setup = image.setup(
        protocol.GRAPH,
        table,
        x_base=x_base,
        buf_a_base=image.buffer(count),
        w_base=x_base,  # these three let a START interrupt it
        bias_addr=x_base,
        n_neurons=1,
        n_inputs=inputs,
        num_neurons_graph=count,
        n_out=draw(st.sampled_from([count, count, 1, count - 1, count + 1, 0])),
    )
    readback = [*image.readback, Op.READ_OUTPUT.frame(then=2)]
    return Scenario(setup, Op.RUN_NETWORK.frame(draw(_BYTES)), readback)
