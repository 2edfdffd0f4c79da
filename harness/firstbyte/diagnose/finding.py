"""What went wrong in a comparison, told so that it can be known again in another."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..compare.check import Comparison
from ..compare.entrants import Entrant
from ..compare.result import Cause
from ..model import CLASS, Array
from .case import runs_any_model


@dataclass(frozen=True)
class Finding:
    comparison: Comparison
    witness: Entrant
    """Whom the culprit is compared with: its judge, unless both are right in their own way."""
    culprit: Entrant
    kind: str
    symptom: object
    """With the kind, what a smaller case must keep."""
    layer: str
    row: int
    expected: Array | None = None
    actual: Array | None = None
    differing: Mapping[int, Array] = field(default_factory=dict)
    """The culprit's codes by input number, as far as they were kept."""
    agreeing: Sequence[int] = ()

    @property
    def element(self) -> int | None:
        """The first output value that differs, counted flat."""
        if self.actual is None or self.layer == CLASS:
            return None
        return int(np.flatnonzero(self.expected != self.actual)[0])

    @property
    def causes(self) -> list[Cause]:
        named = (cause for pair in self.comparison.result.pairs for cause in pair.causes)
        own = (cause for cause in named if cause.target == self.culprit.label)
        return list(dict.fromkeys(cause for cause in own if cause.layer in (None, self.layer)))


def findings(comparison: Comparison) -> list[Finding]:
    """One for each suspect. With no suspect, one for the first pair that differs."""
    plan, result = comparison.plan, comparison.result
    entrants = {entrant.label: entrant for entrant in plan.entrants}
    if result.suspects:
        pairs = [(plan.judges[entrants[n].arithmetic], entrants[n]) for n in result.suspects]
    else:
        pairs = [(entrants[p.a], entrants[p.b]) for p in result.pairs if p.first][:1]
    found = (next(between(comparison, *pair), None) for pair in pairs if result.judged)
    return list(filter(None, found))


def between(comparison: Comparison, witness: Entrant, culprit: Entrant) -> Iterator[Finding]:
    """The culprit's divergence, then its failure, leaving out what it only inherits."""
    plan = comparison.plan
    report = comparison.result.targets[plan.entrants.index(culprit)]
    operators = {layer.name: layer.op for layer in plan.model.layers}
    for order in 1, -1:
        a, b = (witness, culprit)[::order]
        for layer, evidence in comparison.evidence.get((a, b), {}).items():
            if not report.blame or layer in report.blame.layers:
                row = min(evidence.differing)
                place = operators.get(layer, layer) if runs_any_model(culprit.target) else layer
                expected, actual = evidence.differing[row][::order]
                theirs = {n: pair[::order][1] for n, pair in evidence.differing.items()}
                seen = expected, actual, theirs, evidence.agreeing
                yield Finding(comparison, witness, culprit, "diverged", place, layer, row, *seen)

    if failure := report.failure:
        run = [name for name in operators if name not in culprit.declined]
        done = run.index(failure.last_layer) + 1 if failure.last_layer in run else 0
        # The names and numbers in a message change as the case shrinks.
        words = re.findall(r"[\w.-]+", failure.detail.partition("\n")[0])
        symptom = failure.cause or [w for w in words if w.isalpha() and w not in operators]
        layer, row = run[min(done, len(run) - 1)], failure.input_number or 0
        yield Finding(comparison, witness, culprit, failure.kind, symptom, layer, row)
