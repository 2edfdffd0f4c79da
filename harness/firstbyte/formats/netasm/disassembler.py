"""From frames back to the source of the first network that they run."""

from collections.abc import Iterable, Iterator

from ...errors import FirstbyteError
from ...spi.build import Build
from ...spi.protocol import (
    DENSE_DESCRIPTOR,
    EDGE,
    GRAPH,
    GRAPH_DESCRIPTOR,
    Op,
    Record,
    Selector,
    is_linear,
    signed,
    split,
)


class _Engine:
    """All that the frames say before their RUN_NETWORK."""

    def __init__(self, frames: Iterable[bytes], build: Build) -> None:
        self._ram: dict[int, int] = {}
        self._size = 1 << build.addr_width
        self.registers: dict[int, int] = dict.fromkeys(Selector, 0)
        self.graph = False
        for op, fields, rest in map(split, frames):
            if op is Op.WRITE_RAM:
                written = enumerate(rest[: fields[1]], fields[0])
                self._ram.update((address % self._size, byte) for address, byte in written)
            elif op is Op.SET_BASE:
                self.registers[fields[0]] = fields[1]
            elif op in (Op.SET_NET_TYPE, Op.RESET):
                self.graph = fields == [GRAPH]
            elif op is Op.RUN_NETWORK:
                (self.layers,) = fields
                return
        raise FirstbyteError("no frame is a RUN_NETWORK, so they describe no network.")

    def records(self, record: Record, base: int, count: int) -> Iterator[list[int]]:
        for start in range(base, base + count * record.size, record.size):
            try:
                data = bytes(self._ram[(start + i) % self._size] for i in range(record.size))
            except KeyError as unset:
                cause = f"the network lies at {unset.args[0]:06X}, which no frame writes."
                raise FirstbyteError(cause) from None
            yield record.unpack(data)

    def table(self, record: Record, count: int) -> list[list[int]]:
        if not count:
            raise FirstbyteError("the network that they run is empty.")
        return list(self.records(record, self.registers[Selector.TABLE_BASE], count))

    def options(self, **more: int) -> str:
        bases = {
            "table_base": self.registers[Selector.TABLE_BASE],
            "x_base": self.registers[Selector.X_BASE],
            "out_base": self.registers[Selector.BUF_A_BASE],
        }
        words = (f"--{name.replace('_', '-')} 0x{at:06X}" for name, at in (bases | more).items())
        return f"; {' '.join(words)}"


def disassemble(frames: Iterable[bytes], build: Build) -> str:
    """A comment on the first line gives the addresses. A neuron is named for its id."""
    engine = _Engine(frames, build)
    return "\n".join([*(_graph(engine) if engine.graph else _dense(engine)), "END"])


def _dense(engine: _Engine) -> Iterator[str]:
    table = engine.table(DENSE_DESCRIPTOR, engine.layers)
    weights_base, *_, width, _ = table[0]
    yield engine.options(
        buf_b_base=engine.registers[Selector.BUF_B_BASE], weights_base=weights_base
    )
    yield from ("NET dense", f"INPUTS {width}")
    for *_, activation, inputs, neurons in table:
        remark = f"  ; reads {inputs} inputs, which netasm cannot say" * (inputs != width)
        yield f"LAYER {neurons} {_activation(activation)}{remark}"
        width = neurons


def _graph(engine: _Engine) -> Iterator[str]:
    table = engine.table(GRAPH_DESCRIPTOR, engine.registers[Selector.NUM_NEURONS_GRAPH] % 2**16)
    edges_base, _, inputs, *_ = table[0]
    yield engine.options(edges_base=edges_base)
    yield from ("NET graph", f"INPUTS {inputs}")
    for conn_ptr, n_conn, out_id, activation, bias, _ in table:
        remark = "  ; n_conn is 0, which faults" * (n_conn == 0)
        yield f"NEURON n{out_id} {_activation(activation)} bias={signed(bias)}{remark}"
        for source, weight, _ in engine.records(EDGE, conn_ptr, n_conn):
            yield f"  CONN {'n' * (source >= inputs)}{source} w={signed(weight)}"
    if (hidden := len(table) - engine.registers[Selector.N_OUT] % 2**16) >= 0:
        yield from (f"OUTPUT n{out_id}" for _, _, out_id, *_ in table[hidden:])


def _activation(code: int) -> str:
    return "none" if is_linear(code) else "relu"
