"""Running inputs on the test bench, and repeating the first to see what else it depends on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....errors import FirstbyteError, TargetFailure
from ....model import Array
from ...protocol import Batch, Job
from ...trace import Trace
from .conditions import Conditions
from .connection import Connection, Event, On, Verb
from .memory import Block, Memory

Given = Mapping[str, Array]
"""One input's codes by tensor name."""


@dataclass(frozen=True)
class Checks:
    alignment: int = 1
    """What the C may count on, in bytes."""
    repeat: bool = True
    restart: bool = False
    """Whether each input finds the C freshly loaded."""


class Trial(ABC):
    """The runner of a C target."""

    def __init__(self, connection: Connection, pointer_size: int, job: Job, checks: Checks) -> None:
        self.job, self.memory = job, Memory(connection, pointer_size)
        self._connection = connection
        self._alignment, self._to_repeat = checks.alignment, checks.repeat
        connection.send(Verb.POWER_ON, job.seed % 2**32)

    @abstractmethod
    def run(self, given: Given, conditions: Conditions, trace: Trace, *, keep: bool) -> None:
        """Run one input and, with `keep`, record it."""

    def __call__(self, batch: Batch, trace: Trace, rows: Sequence[int] = ()) -> None:
        """Run the batch, or only some of its rows."""
        first = self.job.model.inputs[0].name
        for index in rows or range(len(batch)):
            trace.begin(index)
            given = {name: codes[index] for name, codes in batch.given.items()}
            conditions = Conditions.of(given[first].tobytes(), self.job.seed, self._alignment)
            self.run(given, conditions, trace, keep=True)
            if self._to_repeat:
                self._to_repeat = False
                self._repeat(given, conditions, trace)

    def close(self) -> None:
        self._connection.close()

    def events(
        self, step: Block, conditions: Conditions, trace: Trace, keep: bool
    ) -> Iterator[Event]:
        """Run from a step, and deal with the events that carry a sentence."""
        for event in self._connection.run(step, conditions.packed, trace, keep=keep):
            if event.kind < On.REMARK:
                yield event
                continue
            sentence = event.data.decode(errors="replace")
            if event.kind == On.REMARK:
                trace.remark(sentence)
            elif event.kind == On.REFUSAL:
                raise FirstbyteError(sentence)
            else:
                cause = "overrun" if event.kind == On.OVERRUN else None
                raise TargetFailure(sentence.rstrip("."), cause=cause)

    def _repeat(self, given: Given, usual: Conditions, trace: Trace) -> None:
        """Run the input again with all else changed. If that matters, find which change does."""
        row = trace.current
        first = _results(trace)
        # The same codes backwards, so that any state which is left over is another input's.
        decoy = {name: np.flip(codes) for name, codes in given.items()}

        def change(conditions: Conditions) -> tuple[str, Array, Array] | None:
            """The first stage that now differs, with its bytes before and after."""
            self.run(decoy, usual, trace, keep=False)
            recorded, trace.done[row] = trace.done[row].copy(), False
            self.run(given, conditions, trace, keep=True)
            trace.done[row] &= recorded
            now = _results(trace)
            return next(((s, first[s], now[s]) for s in now if (first[s] != now[s]).any()), None)

        opposite = usual.other_junk().other_alignment(self._alignment)
        if not (found := change(opposite)):
            return
        for cause, conditions in (
            ("leftover-state", usual),
            ("unwritten", usual.other_junk()),
            ("alignment", opposite),
        ):
            if again := change(conditions):
                raise _finding(cause, *again)
        raise _finding("leftover-state", *found)


def _results(trace: Trace) -> dict[str, Array]:
    row = trace.current or 0
    return {
        name: values[row : row + 1].flatten().view(np.uint8)
        for (name, values), done in zip(trace.values.items(), trace.done[row], strict=True)
        if done
    }


def _finding(cause: str, stage: str, before: Array, after: Array) -> TargetFailure:
    places = np.flatnonzero(before != after)
    where = f"{len(places):,} of its {len(before):,} bytes, from byte {places[0]:,}"
    if cause == "leftover-state":
        sentence = f"the same input again changes {stage} in {where}"
    elif cause == "alignment":
        sentence = f"{stage} depends on the alignment of its buffers, in {where}"
    elif len({*before[places]}) == 1 and (before ^ after)[places].min() == 255:
        sentence = f"{stage} is never written in {where}"
    else:
        return TargetFailure(f"{stage} reads unwritten memory, or outside its input, for {where}")
    return TargetFailure(sentence, cause=cause)
