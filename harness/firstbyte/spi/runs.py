"""What a run computes from RAM and the registers, written from the protocol alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .build import Build
from .protocol import (
    DENSE_DESCRIPTOR,
    EDGE,
    GRAPH_DESCRIPTOR,
    Op,
    Record,
    Selector,
    is_linear,
    signed,
)

Byte = int | None
"""None stands for any value."""


class Undefined(Exception):
    """The protocol does not say what an engine does here, so a host must keep out."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Undefined(otherwise)


def cells(build: Build, base: int, length: int) -> list[int]:
    """Consecutive addresses, which wrap."""
    addresses = [(base + offset) % (1 << build.addr_width) for offset in range(length)]
    require(max(addresses, default=0) < build.capacity, "an address beyond RAM_BYTES")
    return addresses


@dataclass
class Run:
    """Call `layer`, `dense` or `graph`, and then read the effects that the run has when it ends."""

    op: Op
    build: Build
    ram: Mapping[int, Byte]
    registers: Mapping[int, int]

    outputs: list[int]
    writes: dict[int, int] = field(default_factory=dict)
    faults: bool = False

    def register(self, selector: Selector) -> int:
        require(selector in self.registers, f"{selector.name} was never set")
        return self.registers[selector]

    def record(self, record: Record, base: int, index: int) -> list[int]:
        return record.unpack(self.constants(base + index * record.size, record.size))

    def constants(self, base: int, length: int) -> bytes:
        """An engine may fetch these early, so the run must not have written them."""
        addresses = cells(self.build, base, length)
        known = [byte for address in addresses if (byte := self.ram.get(address)) is not None]
        require(len(known) == length, "a table or weight that was never written")
        require(self.writes.keys().isdisjoint(addresses), "a run that overwrites its own network")
        return bytes(known)

    def layer(self) -> None:
        names = "X_BASE", "W_BASE", "BIAS_ADDR", "ACTIVATION", "N_INPUTS", "N_NEURONS"
        self._layer(*(self.register(Selector[name]) for name in names))

    def dense(self, layers: int) -> None:
        for k in range(layers):
            buffers = Selector.BUF_A_BASE, Selector.BUF_B_BASE
            source = self.register(buffers[(k - 1) % 2] if k else Selector.X_BASE)
            descriptor = self.record(DENSE_DESCRIPTOR, self.register(Selector.TABLE_BASE), k)
            require(descriptor[-1], "a descriptor of no neurons")
            self._layer(source, *descriptor)
            self._write(self.register(buffers[k % 2]), self.outputs[: descriptor[-1]])

    def graph(self, *, portable: bool) -> None:
        count, n_out = self.register(Selector.NUM_NEURONS_GRAPH), self.register(Selector.N_OUT)
        signals: dict[int, Byte] = {}
        for k in range(count):
            descriptor = self.record(GRAPH_DESCRIPTOR, self.register(Selector.TABLE_BASE), k)
            conn_ptr, n_conn, out_id, activation, bias, _ = descriptor
            if k == 0:
                inputs = min(out_id, self.build.n_total)
                require(
                    not portable or self.register(Selector.N_INPUTS) == inputs > 0,
                    "a graph whose input count is not in selector 7",
                )
                signals.update(enumerate(self._values(self.register(Selector.X_BASE), inputs)))
            require(self.build.padded(n_conn) <= self.build.max_conn, "edges beyond MAX_CONN")
            edges = [self.record(EDGE, conn_ptr, i) for i in range(self.build.padded(n_conn))]
            if out_id >= self.build.n_total or not edges or max(edges)[0] >= out_id:
                self.faults = True
                return
            require(all(source in signals for source, *_ in edges), "an edge from a stale id")
            pairs = [(signals[source], weight) for source, weight, _ in edges]
            signals[out_id] = result = _neuron(pairs, bias, activation)
            if 0 <= count - n_out <= k:
                self._write(self.register(Selector.BUF_A_BASE) + k - (count - n_out), [result])

    def _layer(
        self, source: int, w_base: int, bias_addr: int, activation: int, inputs: int, neurons: int
    ) -> None:
        require(inputs % self.build.parallel == 0, "inputs that are no multiple of PARALLEL")
        require(not any(self.build.dense_excess(inputs, neurons)), "a layer beyond the build")
        x = self._values(source, inputs)
        for k, bias in enumerate(self.constants(bias_addr, neurons)):
            weights = self.constants(w_base + k * inputs, inputs)
            self.outputs[k] = _neuron(zip(x, weights, strict=True), bias, activation)

    def _values(self, base: int, length: int) -> list[Byte]:
        return [self.writes.get(at, self.ram.get(at)) for at in cells(self.build, base, length)]

    def _write(self, base: int, values: list[int]) -> None:
        self.writes.update(zip(cells(self.build, base, len(values)), values, strict=True))


def _neuron(pairs: Iterable[tuple[Byte, int]], bias: int, activation: int) -> int:
    total = signed(bias)
    for x, weight in pairs:
        require(x is not None or weight == 0, "an input that was never written")
        total += signed(x or 0) * signed(weight)
    return min(127, max(-128 if is_linear(activation) else 0, total)) % 256
