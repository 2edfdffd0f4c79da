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
from .result import (
    UNDECLARED,
    Blame,
    Divergence,
    Gap,
    Pair,
    Record,
    Result,
    TargetReport,
    Verdict,
    worst,
)
from .stream import Chunk
from .view import view


class Tally:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        self._plan, self._pool = plan, pool
        self._coverage = {entrant: Coverage(plan, entrant) for entrant in plan.everyone}
        self._scores = {entrant: Score() for entrant in plan.entrants}
        self._inputs_run = 0

        self._asked = list(combinations(plan.entrants, 2))
        if plan.first_against_rest:
            del self._asked[len(plan.entrants) - 1 :]
        # Blame needs each entrant's pair with its judge, whether that was asked for or not.
        self._judged = {
            entrant: (entrant, judge) if (entrant, judge) in self._asked else (judge, entrant)
            for entrant in plan.entrants
            if (judge := plan.judges.get(entrant.arithmetic, entrant)) is not entrant
        }
        self._differences = {
            pair: Difference(plan.model, plan.isolate)
            for pair in dict.fromkeys([*self._asked, *self._judged.values()])
        }
        self._ladders = {entrant: rungs_below(entrant, self._judged) for entrant in self._judged}

    def add(self, chunk: Chunk) -> bool:
        """Returns whether there is a reason to go on."""
        plan = self._plan
        views = {each: seen for each in plan.everyone if (seen := view(plan, each, chunk))}
        counts = {
            (a, b): differing_bytes(views[a], views[b])
            for a, b in self._differences
            if a in views and b in views
        }
        stops = []
        if (
            plan.fail_fast
        ):  # at the input itself, not the chunk's end, so that chunks change nothing
            stops += [outcome.failed_row for outcome in chunk.outcomes.values() if outcome.failure]
            stops += [int(row) for pair in self._asked for row in counts[pair].nonzero()[0][:1]]
        names = chunk.batch.names[: min(stops, default=len(chunk.batch)) + 1]

        for (a, b), table in counts.items():
            self._differences[a, b].add(views[a], views[b], table, chunk.start, names)
        for entrant, coverage in self._coverage.items():
            coverage.add(chunk, views.get(entrant), len(names))
        for entrant, score in self._scores.items():
            if plan.labels is not None and entrant in views:
                score.add(views[entrant], plan.labels[chunk.start : chunk.start + len(names)])
        self._inputs_run += len(names)
        return not stops

    def result(self, *, final: bool = False) -> Result:
        """Only the final one has close-ups."""
        plan = self._plan
        pairs = [self._pair(a, b, final) for a, b in self._asked]
        verdict = worst(pair.verdict for pair in pairs)
        records = {entrant: self._record(entrant) for entrant in self._judged}
        accused = records if verdict in ("diverged", "failed") else {}
        blames = {each: blame(records[each], records.values(), plan.isolate) for each in accused}
        targets = [
            self._report(each, records.get(each), blames.get(each)) for each in plan.entrants
        ]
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
        return Pair(
            a=a.label,
            b=b.label,
            verdict=verdict,
            bytes_compared=compared,
            bytes_differing=sum(layer.bytes_differing for layer in layers),
            not_compared=gaps,
            first=first,
            classes_changed=difference.classes_changed,
            layers=layers,
            closeup=self._closeup(difference, first) if final and first else None,
        )

    def _closeup(self, difference: Difference, first: Divergence) -> Closeup | None:
        if first.layer == CLASS:
            return None
        given, *_ = self._plan.inputs.read(first.input_number, first.input_number + 1).values()
        differing = difference.evidence[first.layer].differing
        return closeup(given[0], list(differing.values()), first.offset)

    def _record(self, entrant: Entrant) -> Record:
        target, layers = entrant.target, self._differences[self._judged[entrant]].layers
        below = {rung.name: rung.suspect for rung in self._ladders[entrant]}
        failed = self._coverage[entrant].failure is not None
        return Record(target.name, target.suspect, entrant.arithmetic, below, layers, failed)

    def _shared_gaps(self) -> list[Gap]:
        inputs, run = self._plan.inputs, self._inputs_run
        gaps = []
        for name, wanted in zip(stages(self._plan.model), self._plan.wanted(), strict=True):
            if not wanted:
                gaps.append(Gap(name, None, "unselected", inputs.count, inputs.name(0)))
            elif run < inputs.count:
                gaps.append(Gap(name, None, "stopped", inputs.count - run, inputs.name(run)))
        return gaps

    def _report(self, entrant: Entrant, record: Record | None, blame: Blame | None) -> TargetReport:
        coverage = self._coverage[entrant]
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
            blame=blame,
            flags=list(entrant.target.build_flags),
            record=record if self._plan.shard else None,
        )
