"""Folding chunks into a `Result`. Only counts and first divergences are kept."""

from itertools import combinations

from ..model import CLASS
from ..target.pool import Pool
from ..target.trace import stages
from .accuracy import Score
from .blame import blame
from .closeup import Closeup, closeup
from .coverage import Coverage
from .difference import Difference, differing_bytes
from .entrants import Entrant, rungs_below
from .evidence import Evidence
from .plan import Plan
from .result import UNDECLARED, Divergence, Gap, Pair, Record, Result, TargetReport, Verdict, worst
from .stream import Chunk
from .view import view


class Tally:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        self._plan, self._pool = plan, pool
        self._coverage = {e: Coverage(plan, e) for e in plan.everyone}
        self._asked = list(combinations(plan.entrants, 2))
        if plan.first_against_rest:
            del self._asked[len(plan.entrants) - 1 :]
        self._scores = {entrant: Score() for entrant in plan.entrants}
        self._differences = {pair: Difference(plan.model, plan.isolate) for pair in self._asked}
        self._judged: dict[Entrant, Difference] = {}
        for entrant in plan.entrants:
            if (judge := plan.judges.get(entrant.arithmetic, entrant)) is not entrant:
                pair = (entrant, judge) if (entrant, judge) in self._asked else (judge, entrant)
                self._judged[entrant] = self._differences.setdefault(
                    pair, Difference(plan.model, plan.isolate)
                )
        self._ladders = {e: rungs_below(e, self._judged) for e in self._judged}
        self._inputs_run = 0

    def add(self, chunk: Chunk) -> bool:
        """Returns whether there is a reason to go on."""
        views = {e: view(self._plan, e, chunk, c.wanted) for e, c in self._coverage.items()}
        tables = {
            (a, b): (x, y, differing_bytes(x, y))
            for a, b in self._differences
            if (x := views[a]) and (y := views[b])
        }
        stops = []
        if self._plan.fail_fast:
            # Stop at the input itself, not at the chunk's end, so that chunks change nothing.
            stops += [o.failed_row for o in chunk.outcomes.values() if o.failure]
            stops += [int(row) for pair in self._asked for row in tables[pair][2].nonzero()[0][:1]]
        names = chunk.batch.names[: min(stops, default=len(chunk.batch)) + 1]

        for pair, table in tables.items():
            self._differences[pair].add(*table, chunk.start, names)
        for entrant, coverage in self._coverage.items():
            coverage.add(chunk, views[entrant], len(names))
        for entrant, score in self._scores.items():
            if self._plan.labels is not None and (seen := views[entrant]):
                score.add(seen, self._plan.labels[chunk.start : chunk.start + len(names)])
        self._inputs_run += len(names)
        return not stops

    def result(self, *, final: bool = False) -> Result:
        """Only the final one has close-ups."""
        plan = self._plan
        pairs = [self._pair(a, b, final) for a, b in self._asked]
        verdict = worst(pair.verdict for pair in pairs)
        records = {entrant: self._record(entrant) for entrant in self._judged}
        accuse = verdict in ("diverged", "failed")
        targets = [self._report(entrant, records, accuse) for entrant in plan.entrants]
        return Result(
            verdict=verdict,
            suspects=[target.name for target in targets if target.blame],
            model=plan.model.name,
            judged=bool(plan.judges),
            notes=list(plan.model.notes),
            seed=int(plan.seed),
            isolate=bool(plan.isolate),
            inputs_from=plan.inputs.origin,
            shard=plan.shard,
            inputs=plan.inputs.count,
            inputs_run=self._inputs_run,
            targets=targets,
            pairs=pairs,
        )

    def evidence(self) -> dict[tuple[Entrant, Entrant], dict[str, Evidence]]:
        return {pair: difference.evidence for pair, difference in self._differences.items()}

    def _pair(self, a: Entrant, b: Entrant, final: bool) -> Pair:
        difference = self._differences[a, b]
        layers = difference.layers
        first = next((layer.first for layer in layers if layer.first), None)
        compared = sum(layer.bytes_compared for layer in layers)
        gaps = [*self._coverage[a].gaps, *self._coverage[b].gaps, *self._shared_gaps()]
        damaged = self._coverage[a].damage or self._coverage[b].damage
        verdict: Verdict = "equal"
        if first:
            verdict = "diverged"
        elif self._coverage[a].failure or self._coverage[b].failure:
            verdict = "failed"
        elif not compared or damaged or any(gap.reason in UNDECLARED for gap in gaps):
            verdict = "incomplete"
        differing = sum(layer.bytes_differing for layer in layers)
        changed = difference.classes_changed
        counts = compared, differing, gaps, first, changed, layers
        near = self._closeup(difference, first) if final and first else None
        return Pair(a.label, b.label, verdict, *counts, closeup=near)

    def _closeup(self, difference: Difference, first: Divergence) -> Closeup | None:
        if first.layer == CLASS:
            return None
        given, *_ = self._plan.inputs.read(first.input_number, first.input_number + 1).values()
        differing = difference.evidence[first.layer].differing
        return closeup(given[0], list(differing.values()), first.offset)

    def _record(self, entrant: Entrant) -> Record:
        target, layers = entrant.target, self._judged[entrant].layers
        below = {rung.name: rung.suspect for rung in self._ladders[entrant]}
        failed = self._coverage[entrant].failure is not None
        return Record(target.name, target.suspect, entrant.arithmetic, below, layers, failed)

    def _shared_gaps(self) -> list[Gap]:
        inputs, run = self._plan.inputs, self._inputs_run
        return [
            Gap(name, None, "stopped", inputs.count - run, inputs.name(run))
            if wanted
            else Gap(name, None, "unselected", inputs.count, inputs.name(0))
            for name, wanted in zip(stages(self._plan.model), self._plan.wanted(), strict=True)
            if run < inputs.count or not wanted
        ]

    def _report(
        self, entrant: Entrant, records: dict[Entrant, Record], accuse: bool
    ) -> TargetReport:
        coverage, record = self._coverage[entrant], records.get(entrant)
        firsts = [layer.layer for layer in record.layers if layer.first] if record else []
        return TargetReport(
            name=entrant.label,
            arithmetic=entrant.arithmetic,
            tools=entrant.tools(self._pool),
            architecture=entrant.target.architecture,
            remarks=coverage.remarks,
            isolated=self._plan.isolated(entrant),
            hardware_layers=coverage.hardware_layers,
            cycles=coverage.cycles,
            leaves_reference_at=firsts[0] if firsts else None,
            failure=coverage.failure,
            accuracy=self._scores[entrant].accuracy,
            damage=coverage.damage,
            blame=blame(record, records.values(), self._plan.isolate)
            if record and accuse
            else None,
            flags=list(entrant.target.build_flags),
            record=record if self._plan.shard else None,
        )
