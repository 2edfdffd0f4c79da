"""What went wrong in a comparison, told so that it can be known again in another."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..compare.check import Comparison
from ..compare.entrants import Entrant
from ..compare.evidence import Evidence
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
    if not result.judged:
        return []
    entrants = {entrant.label: entrant for entrant in plan.entrants}
    judged = [(plan.judges[suspect.arithmetic], suspect) for suspect in comparison.suspects]
    differing = [(entrants[pair.a], entrants[pair.b]) for pair in result.pairs if pair.first]
    firsts = (next(between(comparison, *pair), None) for pair in judged or differing[:1])
    return [finding for finding in firsts if finding]


def between(comparison: Comparison, witness: Entrant, culprit: Entrant) -> Iterator[Finding]:
    """The culprit's divergences, then its failure, leaving out what it only inherits."""
    report = comparison.report(culprit)
    operators = {layer.name: layer.op for layer in comparison.plan.model.layers}
    found = partial(Finding, comparison, witness, culprit)

    for layer, evidence in _evidence(comparison, witness, culprit).items():
        if not report.blame or layer in report.blame.layers:
            row = min(evidence.differing)
            expected, actual = evidence.differing[row]
            yield found(
                kind="diverged",
                symptom=operators.get(layer, layer) if runs_any_model(culprit.target) else layer,
                layer=layer,
                row=row,
                expected=expected,
                actual=actual,
                differing={number: codes for number, (_, codes) in evidence.differing.items()},
                agreeing=evidence.agreeing,
            )

    if failure := report.failure:
        run = [name for name in operators if name not in culprit.declined]
        completed = run.index(failure.last_layer) + 1 if failure.last_layer in run else 0
        # The names and numbers in a message change as the case shrinks.
        words = re.findall(r"[\w.-]+", failure.detail.partition("\n")[0])
        yield found(
            kind=failure.kind,
            symptom=failure.cause
            or [word for word in words if word.isalpha() and word not in operators],
            layer=run[min(completed, len(run) - 1)],
            row=failure.input_number or 0,
        )


def _evidence(comparison: Comparison, a: Entrant, b: Entrant) -> Mapping[str, Evidence]:
    """With a's codes first, whichever way round the pair was compared."""
    if (a, b) in comparison.evidence:
        return comparison.evidence[a, b]
    return {layer: kept.swapped() for layer, kept in comparison.evidence.get((b, a), {}).items()}
