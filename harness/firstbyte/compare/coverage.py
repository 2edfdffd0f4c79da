"""What one target showed over a run, and what it did not."""

import numpy as np
from msgspec.structs import replace

from ..model import CLASS, Array
from ..target.trace import stages
from .entrants import Entrant
from .plan import Plan
from .result import Failure, Gap, Reason
from .stream import Chunk
from .view import View


class Coverage:
    def __init__(self, plan: Plan, entrant: Entrant) -> None:
        self._entrant, self._stages = entrant, stages(plan.model)
        self.wanted = plan.wanted(entrant)
        self._supported = np.array([name not in entrant.declined for name in self._stages])
        self._gaps: dict[tuple[int, Reason], Gap] = {}
        self._cycles, self._timed, self._offloaded = np.zeros((3, len(self._stages)), np.int64)
        self._picks = False
        self.failure: Failure | None = None
        self.damage: str | None = None
        self.remarks: list[str] = []

        for column in np.flatnonzero(plan.wanted() & ~self.wanted).tolist():
            self._gaps[column, "unselected"] = Gap(
                self._stages[column],
                entrant.label,
                "unselected",
                plan.inputs.count,
                plan.inputs.name(0),
            )

        if cases := entrant.target.recorded_cases():
            run = set(map(plan.inputs.name, range(plan.inputs.count)))
            others = [name for name in cases if name not in run]
            reason: Reason = "unrequested" if plan.inputs_named else "inputless"
            for column in np.flatnonzero(self.wanted).tolist() if others else ():
                gap = Gap(self._stages[column], entrant.label, reason, len(others), others[0])
                self._gaps[column, reason] = gap

    def add(self, chunk: Chunk, seen: View | None, count: int) -> None:
        """Take in the first `count` inputs of a chunk."""
        absent = np.tile(self.wanted, (count, 1))
        after_failure = np.ones((count, 1), bool)
        if seen:
            outcome = chunk.outcomes[self._entrant]
            if outcome.failure and outcome.failed_row < count:
                self.failure = outcome.failure
            after_failure[: outcome.failed_row if outcome.failure else count] = False
            absent &= ~(seen.shown | seen.unisolated)[:count]
            self._note("unisolated", seen.unisolated[:count], chunk)

            trace = outcome.trace
            self.damage = self.damage or trace.damage or None
            self.remarks = list(dict.fromkeys([*self.remarks, *trace.remarks]))
            self._supported &= ~trace.declined
            self._picks |= bool(trace.done[:count, -1].any())
            self._cycles += trace.cycles[:count].sum(axis=0)
            self._timed += np.count_nonzero(trace.cycles[:count], axis=0)
            self._offloaded += trace.offloaded[:count].sum(axis=0)
        if absent.any():
            self._note("unsupported", absent & ~self._supported, chunk)
            self._note("failed", absent & self._supported & after_failure, chunk)
            self._note("missing", absent & self._supported & ~after_failure, chunk)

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

    def _note(self, reason: Reason, table: Array, chunk: Chunk) -> None:
        for column in np.flatnonzero(table.any(axis=0)).tolist():
            rows = np.flatnonzero(table[:, column]).tolist()
            fresh = Gap(
                self._stages[column], self._entrant.label, reason, 0, chunk.batch.names[rows[0]]
            )
            gap = self._gaps.get((column, reason), fresh)
            self._gaps[column, reason] = replace(gap, inputs=gap.inputs + len(rows))
