"""What one target showed over a run, and what it did not."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from ..model import CLASS, Array
from ..target.trace import Trace, stages
from .entrants import Entrant
from .plan import Plan
from .result import Failure, Gap, Reason
from .stream import Chunk
from .view import View


class Coverage:
    def __init__(self, plan: Plan, entrant: Entrant) -> None:
        self._entrant, self._stages = entrant, stages(plan.model)
        self._wanted = plan.wanted(entrant)
        self._gaps: dict[tuple[int, Reason], Gap] = {}
        self._cycles, self._timed, self._offloaded = np.zeros((3, len(self._stages)), np.int64)
        self._picks = False
        self.failure: Failure | None = None
        self.damage: str | None = None
        self.remarks: list[str] = []

        for column in np.flatnonzero(plan.wanted() & ~self._wanted).tolist():
            self._note(column, "unselected", plan.inputs.count, plan.inputs.name(0))
        others: defaultdict[Reason, list[str]] = defaultdict(list)
        for case in entrant.cases_beyond(plan.inputs):
            others["inputless" if case in plan.inputless else "unrequested"].append(case)
        for reason, cases in others.items():
            for column in np.flatnonzero(self._wanted).tolist():
                self._note(column, reason, len(cases), cases[0])

    def add(self, chunk: Chunk, seen: View | None, count: int) -> None:
        """Take in the first `count` inputs of a chunk."""
        absent = np.tile(self._wanted, (count, 1))
        after_failure = np.ones((count, 1), bool)
        if seen:
            outcome = chunk.outcomes[self._entrant]
            self._add_trace(outcome.trace, count)
            if outcome.failure and outcome.failed_row < count:
                self.failure = outcome.failure
            after_failure[: outcome.failed_row if outcome.failure else count] = False
            absent &= ~(seen.shown | seen.unisolated)[:count]
            declined = seen.declined[:count]
            self._note_all(seen.unisolated[:count], "unisolated", chunk)
        else:
            declined = np.array([name in self._entrant.declined for name in self._stages])
        if absent.any():
            self._note_all(absent & declined, "unsupported", chunk)
            self._note_all(absent & ~declined & after_failure, "failed", chunk)
            self._note_all(absent & ~declined & ~after_failure, "missing", chunk)

    @property
    def gaps(self) -> list[Gap]:
        """A target need not pick a class, but one that ever does must always."""
        return [
            replace(gap, reason="unpicked")
            if (gap.layer, gap.reason, self._picks) == (CLASS, "missing", False)
            else gap
            for _, gap in sorted(self._gaps.items())
        ]

    @property
    def cycles(self) -> dict[str, int]:
        totals = zip(self._stages, self._cycles.tolist(), self._timed.tolist(), strict=True)
        return {name: round(total / count) for name, total, count in totals if count}

    @property
    def hardware_layers(self) -> list[str]:
        return [name for name, count in zip(self._stages, self._offloaded, strict=True) if count]

    def _add_trace(self, trace: Trace, count: int) -> None:
        self.damage = self.damage or trace.damage or None
        self.remarks = list(dict.fromkeys([*self.remarks, *trace.remarks]))
        self._picks |= bool(trace.done[:count, -1].any())
        self._cycles += trace.cycles[:count].sum(axis=0)
        self._timed += np.count_nonzero(trace.cycles[:count], axis=0)
        self._offloaded += trace.offloaded[:count].sum(axis=0)

    def _note_all(self, table: Array, reason: Reason, chunk: Chunk) -> None:
        for column in np.flatnonzero(table.any(axis=0)).tolist():
            rows = np.flatnonzero(table[:, column])
            self._note(column, reason, len(rows), chunk.batch.names[rows[0]])

    def _note(self, column: int, reason: Reason, inputs: int, first_input: str) -> None:
        fresh = Gap(self._stages[column], self._entrant.label, reason, 0, first_input)
        gap = self._gaps.get((column, reason), fresh)
        self._gaps[column, reason] = replace(gap, inputs=gap.inputs + inputs)
