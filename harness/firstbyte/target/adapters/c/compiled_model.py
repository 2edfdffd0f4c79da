"""Running C that has one model compiled in, through firstbyte.h."""

import numpy as np

from ....errors import FirstbyteError
from ....model import Array
from ...protocol import Job
from ...taps import Taps
from ...trace import Trace
from .conditions import Conditions
from .connection import Connection, Event, On
from .target import CTarget
from .trial import Checks, Given, Trial


class Tapper(Trial):
    """Calls fb_run, and records what it taps."""

    def __init__(self, connection: Connection, pointer_size: int, job: Job, checks: Checks) -> None:
        super().__init__(connection, pointer_size, job, checks)
        self._taps = Taps(job.model)
        self._inputs = [tensor.name for tensor in job.model.inputs]
        size = sum(tensor.nbytes for tensor in job.model.inputs)
        self._input = self.memory.reserve(size)
        operand = self.memory.struct("fb_operand", {"codes": self._input, "size": size})
        self._step = self.memory.struct("fb_step", {"inputs": operand})

    def run(self, given: Given, conditions: Conditions, trace: Trace, *, keep: bool) -> None:
        self.memory.write(self._input, b"".join(given[name].tobytes() for name in self._inputs))
        seen, name = {name: given[name] for name in self._inputs}, None
        for event in self.events(self._step, conditions, trace, keep):
            if event.kind == On.NAME:
                name = event.data.decode(errors="replace")
            elif event.kind == On.RECORD and keep:
                try:
                    self._record(name or "", event, seen, trace)
                except FirstbyteError as error:
                    trace.note_damage(f'FB_TAP("{name}"): {error}')
        if name is None:
            trace.note_damage(
                "fb_run reached no FB_TAP. Put one after each layer. "
                "A build of your own must compile every file with $FIRSTBYTE_CFLAGS, or they "
                "are nothing: remove any objects that were built without."
            )

    def _record(self, name: str, event: Event, seen: dict[str, Array], trace: Trace) -> None:
        tap = self._taps.find(name)
        codes = tap.decode(event.data)
        if tap.name not in seen:
            seen[tap.name] = codes
            trace.record(
                tap.name, codes[None], offloaded=bool(event.offloaded), cycles=event.cycles
            )
        elif not np.array_equal(codes, seen[tap.name]):
            raise FirstbyteError(
                "It holds other bytes than fb_run was given."
                if tap.name in self._inputs
                else f"One run tapped {tap.name} twice, with different bytes."
            )


class CompiledModel(CTarget):
    description = "C with its model compiled in"
    fixed_model = True

    bench = "model"
    trial = Tapper
