"""What one target showed over a run, and what it did not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from ..model import CLASS, Array
from ..reference import first_maximum
from ..target.trace import stages
from .entrants import Entrant
from .plan import Plan
from .result import Failure, Gap, Reason
from .stream import Chunk


@dataclass(frozen=True)
class View:
    """One target's share of a chunk. Tables have a row an input and a column a stage."""

    values: Sequence[Array]
    shown: Array
    """Table: which values are there to be compared."""
    unisolated: Array
    """Table: which were left out because their input was not the reference's."""
    classes: Array
    has_class: Array


def view(plan: Plan, entrant: Entrant, chunk: Chunk, wanted: Array) -> View | None:
    """`wanted` marks the stages that the user selected."""
    if entrant not in chunk.outcomes:
        return None
    count, names = len(chunk.batch), stages(plan.model)
    trace = chunk.outcomes[entrant].trace
    values = [array[:count] for array in trace.values.values()]
    done = trace.done[:count] & [name not in entrant.declined for name in names]

    unisolated = np.zeros_like(done)
    if plan.isolate and not plan.isolated(entrant):
        # It ran whole. A stage counts as isolated only where its sources were not seen to differ.
        reference = chunk.outcomes[plan.judges[plan.arithmetic]].trace.values
        sources = [[source.name for source in layer.inputs] for layer in plan.model.layers]
        strayed = dict.fromkeys(chunk.batch.given, np.zeros(count, bool))
        for column, reads in enumerate([*sources, plan.model.outputs[:1]]):
            unisolated[:, column] = np.any([strayed[source] for source in reads], axis=0)
            differs = (values[column] != reference[names[column]][:count]).reshape(count, -1)
            strayed[names[column]] = np.where(
                done[:, column], differs.any(1), unisolated[:, column]
            )
        unisolated &= done

    shown = done & wanted & ~unisolated
    # The class that it picked or, if it picks none, the one that its output implies.
    logits = names.index(plan.model.outputs[0])
    classes = np.where(done[:, -1], values[-1], first_maximum(values[logits]))
    has_class = (done[:, -1] | done[:, logits]) & (not plan.isolate)
    return View(values, shown, unisolated & wanted, classes, has_class)


class Coverage:
    def __init__(self, plan: Plan, entrant: Entrant, wanted: Array) -> None:
        self._entrant, self._wanted, self._stages = entrant, wanted, stages(plan.model)
        self._supported = np.array([name not in entrant.declined for name in self._stages])
        self._gaps: dict[tuple[int, Reason], Gap] = {}
        self._cycles, self._timed, self._offloaded = np.zeros((3, len(self._stages)), np.int64)
        self._picks = False
        self.failure: Failure | None = None

    def add(self, chunk: Chunk, seen: View | None, count: int) -> None:
        """Take in the first `count` inputs of a chunk."""
        absent = np.tile(self._wanted, (count, 1))
        after_failure = np.ones((count, 1), bool)
        if seen:
            outcome = chunk.outcomes[self._entrant]
            if outcome.failure and outcome.failed_row < count:
                self.failure = outcome.failure
            after_failure[: outcome.failed_row if outcome.failure else count] = False
            absent &= ~(seen.shown | seen.unisolated)[:count]
            self._note("unisolated", seen.unisolated[:count], chunk)

            trace = outcome.trace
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
            rows = np.flatnonzero(table[:, column])
            fresh = Gap(
                self._stages[column], self._entrant.label, reason, 0, chunk.batch.names[rows[0]]
            )
            gap = self._gaps.get((column, reason), fresh)
            self._gaps[column, reason] = replace(gap, inputs=gap.inputs + len(rows))
