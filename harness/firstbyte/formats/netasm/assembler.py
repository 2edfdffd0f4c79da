"""From a `Source` to the frames that load and start it."""

from dataclasses import dataclass
from itertools import accumulate, combinations
from typing import NamedTuple

from ...errors import FirstbyteError
from ...spi.build import Build
from ...spi.image import dense_size, dense_table, graph_image
from ...spi.protocol import DENSE, GRAPH, MAX_COUNT, Op, set_bases, write_ram
from .source import DenseSource, GraphSource, Source, error

_MOST_DATA = MAX_COUNT - len(write_ram(0, b""))


@dataclass(frozen=True)
class Addresses:
    table_base: int = 0x000000
    edges_base: int = 0x010000
    weights_base: int = 0x010000
    out_base: int = 0x020000
    """Also buffer A."""
    buf_b_base: int = 0x021000
    x_base: int = 0x030000


class Region(NamedTuple):
    content: str
    option: str
    """The one that moves it."""
    start: int
    size: int

    def __str__(self) -> str:
        return f"{self.content} ({self.start:06X} to {self.start + self.size - 1:06X})"


class Program(NamedTuple):
    frames: list[bytes]
    """The last one starts the run."""
    regions: list[Region]


def assemble(source: Source, build: Build, at: Addresses, weights: bytes = b"") -> Program:
    """Without `weights`, a dense net's are left for the host to write."""
    if isinstance(source, DenseSource):
        return _dense(source, build, at, weights)
    return _graph(source, build, at)


def _dense(source: DenseSource, build: Build, at: Addresses, weights: bytes) -> Program:
    for line, (inputs, neurons, _) in zip(source.lines, source.shapes, strict=True):
        if inputs % build.parallel:
            cause = f"{inputs:,} inputs, which is no multiple of PARALLEL, {build.parallel}"
            raise error(line, f"this layer has {cause}")
        for excess in build.dense_excess(inputs, neurons):
            raise error(line, f"this layer has {excess}")
    table, widths = dense_table(source.shapes, at.weights_base), [s.neurons for s in source.shapes]
    regions = [
        Region("the table", "--table-base", at.table_base, len(table)),
        Region("the weights", "--weights-base", at.weights_base, dense_size(source.shapes)),
        Region("the inputs", "--x-base", at.x_base, source.shapes[0].inputs),
        Region("buffer A", "--out-base", at.out_base, max(widths[::2])),
        Region("buffer B", "--buf-b-base", at.buf_b_base, max(widths[1::2], default=0)),
    ]
    _check(regions, build)
    frames = [
        write_ram(at.table_base, table),
        *(
            write_ram(at.weights_base + start, weights[start : start + _MOST_DATA])
            for start in range(0, len(weights), _MOST_DATA)
        ),
        Op.SET_NET_TYPE.frame(DENSE),
        *_bases(at, buf_b_base=at.buf_b_base),
        Op.RUN_NETWORK.frame(len(widths)),
    ]
    return Program(frames, regions)


def _graph(source: GraphSource, build: Build, at: Addresses) -> Program:
    inputs, neurons = source.inputs, source.neurons
    for out_id, (line, neuron) in enumerate(zip(source.lines, neurons, strict=True), inputs):
        for excess in build.neuron_excess(out_id, len(neuron.edges)):
            raise error(line, f"{neuron.name} has {excess}")
    table, blocks = graph_image(inputs, neurons, at.edges_base, build)
    if (size := max(map(len, [table, *blocks]))) > _MOST_DATA:
        what = "the table" if size == len(table) else "a block of edges"
        raise FirstbyteError(f"{what} has {size:,} bytes, but a frame holds {_MOST_DATA:,}.")
    *starts, end = accumulate(map(len, blocks), initial=at.edges_base)
    regions = [
        Region("the table", "--table-base", at.table_base, len(table)),
        Region("the edges", "--edges-base", at.edges_base, end - at.edges_base),
        Region("the inputs", "--x-base", at.x_base, inputs),
        Region("the outputs", "--out-base", at.out_base, source.outputs),
    ]
    _check(regions, build)
    frames = [
        write_ram(at.table_base, table),
        *map(write_ram, starts, blocks),
        Op.SET_NET_TYPE.frame(GRAPH),
        *_bases(at, n_inputs=inputs, num_neurons_graph=len(neurons), n_out=source.outputs),
        Op.RUN_NETWORK.frame(0),
    ]
    return Program(frames, regions)


def _bases(at: Addresses, **more: int) -> list[bytes]:
    return set_bases(x_base=at.x_base, table_base=at.table_base, buf_a_base=at.out_base, **more)


def _check(regions: list[Region], build: Build) -> None:
    for region in regions:
        if not 0 <= region.start <= (1 << build.addr_width) - max(1, region.size):
            raise FirstbyteError(
                f"{region} would lie beyond {build.addr_width}-bit addresses. See {region.option}."
            )
    for one, other in combinations(regions, 2):
        if max(one.start, other.start) < min(one.start + one.size, other.start + other.size):
            raise FirstbyteError(
                f"{one} and {other} overlap. Move one with {one.option} or {other.option}."
            )
