"""Simulating the last input no further than the layers that are wanted."""

from collections import deque
from collections.abc import Iterator

from ...trace import Trace, stages
from ..c.compiled_model import Tapper
from ..c.conditions import Conditions
from ..c.connection import Event, On
from ..c.memory import Block
from ..c.trial import Given


class EarlyStop(Tapper):
    """It waits for the rest of a run only when the next one is to start."""

    _rest: Iterator[Event] = iter(())

    def run(self, given: Given, conditions: Conditions, trace: Trace, *, keep: bool) -> None:
        deque(self._rest, maxlen=0)
        super().run(given, conditions, trace, keep=keep)

    def events(
        self, step: Block, conditions: Conditions, trace: Trace, keep: bool
    ) -> Iterator[Event]:
        model, names = self.job.model, [layer.name for layer in self.job.layers]
        columns = [stages(model).index(name) for name in names]
        early = keep and model.outputs[0] not in names  # or the class is wanted too
        self._rest = super().events(step, conditions, trace, keep)
        for event in self._rest:
            yield event
            if early and event.kind == On.RECORD and trace.done[trace.current, columns].all():
                return
