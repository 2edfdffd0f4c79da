"""The behavioural model: what an engine may answer to each frame.

The protocol does not say how long a run takes. So an engine is modelled as all the states that it
could be in, and its answers rule them out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .build import Build
from .protocol import BUSY, DONE, ERR, GRAPH, Op, Selector, split
from .runs import Byte, Run, cells, require

_REGISTER_BITS = dict(zip(Selector, [24] * 6 + [2] + [16] * 4, strict=True))


@dataclass(frozen=True)
class State:
    build: Build
    portable: bool = False
    """Whether all in which the original engine differs counts as undefined."""

    ram: Mapping[int, Byte] = field(default_factory=dict)
    registers: Mapping[int, int] = field(default_factory=dict)
    """Both hold only what is known."""
    outputs: Sequence[int] = ()
    """The rest are zero."""
    graph: bool = False
    done: bool = False
    err: bool = False
    run: Run | None = None

    def after_hardware_reset(self) -> "State":
        registers: dict[int, int] = dict.fromkeys(Selector, 0)
        registers[Selector.ACTIVATION] = 1
        registers[Selector.N_INPUTS] = self.build.n_inputs
        registers[Selector.N_NEURONS] = self.build.n_neurons
        return State(self.build, self.portable, registers=registers)

    def later(self) -> list["State"]:
        """What it may have become with no command."""
        if not (run := self.run):
            return [self]
        ended = replace(self, ram={**self.ram, **run.writes}, outputs=run.outputs, run=None)
        return [self, replace(ended, err=True) if run.faults else replace(ended, done=True)]

    def answers(self, frame: bytes) -> Iterator[tuple[list[Byte], "State"]]:
        """Each MISO that a frame may get, with the state that it leaves. Raises Undefined."""
        op, fields, rest = split(frame)
        for state in self.later():
            response = state._response(op, fields)
            miso = [*[0] * (len(frame) - len(rest)), *response, *[0] * len(rest)][: len(frame)]
            yield miso, state._after(op, fields, rest)
            if op is Op.STATUS and rest and state.run and state.done:
                # A completion just after the capture may be cleared with the one that it reports.
                yield miso, replace(state.later()[-1], done=False)

    def _response(self, op: Op, fields: list[int]) -> Sequence[Byte]:
        if op in (Op.WRITE_RAM, Op.READ_RAM, Op.SET_BASE, Op.READ_OUTPUT):
            require(not self.run, f"{op.name} during a run")
        match op:
            case Op.READ_RAM:
                return [self.ram.get(address) for address in cells(self.build, *fields)]
            case Op.STATUS:
                return [BUSY * bool(self.run) | DONE * self.done | ERR * self.err]
            case Op.READ_OUTPUT if self.portable:
                valid = self.build.portable_outputs
                return [*self._outputs[:valid], *[None] * (self.build.n_neurons - valid)]
            case Op.READ_OUTPUT:
                return self._outputs
            case Op.READ_CONFIG:
                return self.build.config
        return ()

    def _after(self, op: Op, fields: list[int], rest: bytes) -> "State":
        match op, fields:
            case Op.WRITE_RAM, [address, length]:
                data = rest[:length]
                written = zip(cells(self.build, address, len(data)), data, strict=True)
                return replace(self, ram={**self.ram, **dict(written)})
            case Op.SET_BASE, [selector, value] if selector < len(Selector):
                value %= 1 << _REGISTER_BITS[Selector(selector)]
                return replace(self, registers={**self.registers, selector: value})
            case Op.SET_NET_TYPE, [kind] if not self.run or self.run.op is Op.START:
                require(self.build.graphs or kind != GRAPH, "a graph on an engine that has none")
                return replace(self, graph=kind == GRAPH)
            case Op.STATUS, _ if rest:
                return replace(self, done=False)
            case Op.RESET, _:
                require(not (self.portable and self.run), "RESET during a run")
                unsure = dict.fromkeys(self.run.writes if self.run else ())
                return State(self.build, self.portable, {**self.ram, **unsure}, self.registers)
            case Op.START | Op.RUN_NETWORK, _ if not self.run:
                return self._running(op, *fields)
        return self

    def _running(self, op: Op, layers: int = 0) -> "State":
        run = Run(op, self.build, self.ram, self.registers, self._outputs)
        if op is Op.RUN_NETWORK and self.graph:
            run.graph(portable=self.portable)
            return replace(self, run=run, err=False)
        require(not (self.portable and self.err), "a dense run after a fault, with no RESET")
        if op is Op.START:
            run.layer()
        elif layers:
            run.dense(layers)
        else:
            return replace(self, done=True)
        return replace(self, run=run)

    @property
    def _outputs(self) -> list[int]:
        return [*self.outputs, *[0] * (self.build.n_neurons - len(self.outputs))]
