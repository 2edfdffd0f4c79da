"""Strategies for what a host might send: whole runs, single commands, and spoiled frames."""

from typing import NamedTuple

from hypothesis import strategies as st

from ...spi import protocol
from ...spi.build import Build
from ...spi.protocol import DENSE_DESCRIPTOR, EDGE, GRAPH_DESCRIPTOR, Op, read_ram, set_bases
from ...spi.strategies import codes, sizes
from .dialogue import Step

_BYTES = st.integers(0, 255)
_ACTIVATIONS = st.integers(0, 3) | _BYTES
_WIDEST = 256
"""Wider layers cost much time on the link, and `check` covers them."""
_JUNK = b"\x5a"


class Scenario(NamedTuple):
    setup: list[bytes]
    launch: bytes
    readback: list[bytes]


class _Image:
    """All that a run needs, to be written as one frame."""

    def __init__(self, draw: st.DrawFn, build: Build) -> None:
        self._draw, self._origin, self._data = draw, draw(addresses(build)), b""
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

    def setup(self, kind: int, **registers: int) -> list[bytes]:
        unkept = self._draw(_BYTES) << 16
        registers = {
            k: v if k.endswith(("base", "addr")) else v | unkept for k, v in registers.items()
        }
        load = protocol.write_ram(self._origin, self._data)
        return [load, Op.SET_NET_TYPE.frame(kind), *set_bases(**registers)]


def addresses(build: Build) -> st.SearchStrategy[int]:
    """Also those that wrap, or have bits which the engine drops."""
    top = 1 << build.addr_width
    if build.capacity < top:
        return st.integers(0, build.capacity // 2)
    return st.just(0) | st.integers(0, 0xFFFFFF) | st.integers(top - 64, top - 1)


def scenarios(build: Build) -> st.SearchStrategy[Scenario]:
    return _dense(build) | _graph(build) if build.graphs else _dense(build)


@st.composite
def _dense(draw: st.DrawFn, build: Build) -> Scenario:
    shapes = []
    for _ in range(draw(st.integers(1, 4))):
        inputs = build.padded(draw(sizes(build, min(build.n_inputs, _WIDEST))))
        inputs *= draw(st.integers(0, 7)) < 7
        shapes.append((inputs, draw(sizes(build, min(build.n_neurons, _WIDEST // (inputs or 1))))))
    image = _Image(draw, build)
    x_base = image.values(shapes[0][0])
    layers = [
        (image.values(inputs * neurons), image.values(neurons), draw(_ACTIVATIONS), inputs, neurons)
        for inputs, neurons in shapes
    ]
    width = max(shapes[0][1], *(max(shape) for shape in shapes[1:]), 0)
    setup = image.setup(
        draw(st.just(protocol.DENSE) | _BYTES),
        x_base=x_base,
        table_base=image.put(b"".join(DENSE_DESCRIPTOR.pack(*layer) for layer in layers)),
        buf_a_base=image.buffer(width),
        buf_b_base=image.buffer(width),
        **dict(zip(DENSE_DESCRIPTOR.widths, layers[0], strict=True)),
    )
    launch = draw(st.sampled_from([Op.RUN_NETWORK.frame(len(layers))] * 2 + [Op.START.frame()]))
    outputs = Op.READ_OUTPUT.frame(then=min(width, build.n_neurons) + 1)
    return Scenario(setup, launch, [*image.readback, outputs])


@st.composite
def _graph(draw: st.DrawFn, build: Build) -> Scenario:
    image, inputs, count = _Image(draw, build), draw(st.integers(1, 6)), draw(st.integers(1, 5))
    x_base, known, table = image.values(inputs), list(range(inputs)), []
    for k in range(count):
        out_id = known[-1] + 1
        if k and out_id < build.n_total:
            out_id = draw(st.just(out_id) | st.integers(out_id, build.n_total - 1))
        n_conn = draw(sizes(build, min(build.max_conn, _WIDEST)))
        # An engine sums its padding like any edge, so now and then that is not zero.
        filled = build.padded(n_conn) if draw(st.booleans()) else n_conn
        edges = [[draw(st.sampled_from(known)), weight] for weight in draw(codes(filled)).tolist()]
        edges += [[0, 0] for _ in range(build.padded(n_conn) - filled)]
        known.append(out_id)
        match draw(st.sampled_from([None] * 16 + ["source", "source", "out_id", "n_conn"])):
            case "source":
                beyond = st.integers(out_id, out_id + 1) | st.integers(out_id, 0x10000)
                draw(st.sampled_from(edges))[0] = min(draw(beyond), 0xFFFF)
            case "out_id":
                out_id = draw(st.just(build.n_total) | st.integers(build.n_total, 0xFFFF))
            case "n_conn":
                n_conn = 0
        conn_ptr = image.put(b"".join(EDGE.pack(*edge, 0) for edge in edges))
        table.append((conn_ptr, n_conn, out_id, draw(_ACTIVATIONS), *draw(codes(1)), 0))
    setup = image.setup(
        protocol.GRAPH,
        x_base=x_base,
        table_base=image.put(b"".join(GRAPH_DESCRIPTOR.pack(*neuron) for neuron in table)),
        buf_a_base=image.buffer(count),
        n_inputs=min(table[0][2], build.n_total),
        num_neurons_graph=count,
        n_out=draw(st.just(count) | st.integers(0, count + 1)),
    )
    readback = [*image.readback, Op.READ_OUTPUT.frame(then=2)]
    return Scenario(setup, Op.RUN_NETWORK.frame(draw(_BYTES)), readback)


LAUNCHES = st.just(Op.START.frame()) | st.integers(0, 4).map(Op.RUN_NETWORK.frame)

_FRAMES = st.one_of(
    st.just(Op.STATUS.frame(then=1)),
    st.just(Op.RESET.frame()),
    LAUNCHES,
    st.integers(0, 3).map(Op.SET_NET_TYPE.frame),
    st.builds(Op.SET_BASE.frame, st.integers(0, 11) | _BYTES, st.integers(0, 8)),
    st.just(Op.READ_CONFIG.frame(then=protocol.CONFIG.size)),
    st.just(Op.READ_OUTPUT.frame(then=4)),
    st.sampled_from(
        [bytes([n]) for n in range(256) if Op(n) is Op.NOP and n not in protocol.FLASH_OPCODES]
    ),
)


@st.composite
def spoiled(draw: st.DrawFn, frame: bytes) -> Step:
    """The frame as it is, or cut short at any bit, or with surplus bytes that look like commands."""
    match draw(st.sampled_from(["whole", "whole", "cut", "surplus"])):
        case "cut":
            length, stray_bits = divmod(draw(st.integers(0, 8 * len(frame) - 1)), 8)
            return Step(frame[:length], stray_bits)
        case "surplus":
            return Step(frame + draw(_FRAMES))
    return Step(frame)


COMMANDS = _FRAMES.flatmap(spoiled)
