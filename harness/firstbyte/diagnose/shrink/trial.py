"""Running candidates, to see whether they fail in the same way."""

import time
from collections.abc import Callable

from ...compare.check import compare
from ...compare.entrants import rungs_below
from ...errors import FirstbyteError
from ...target.pool import Pool
from ..case import Case
from ..causes import keeps_its_cause
from ..finding import Finding, between

MACS_A_UNIT, RESTART, HANG = 500_000, 25, 150
"""Work is counted, not timed, so that a seed fixes the result. A small attempt is 1."""
HANG_SHARE = 0.1
"""Of the check's time limit, for a candidate. Waiting out a whole one would use up the budget."""


class _OutOfBudget(BaseException):
    """It is no Exception, so that Hypothesis does not take it for a failing test."""


class Trial:
    """It holds the last case that failed as the original did. With no pool, runs share nothing."""

    def __init__(self, original: Finding, pool: Pool | None) -> None:
        self.original = self.finding = original
        self.case: Case | None = None
        self._pool, self._work, self._deadline = pool, 0.0, 0.0

        # A lower rung that is faulty too comes along, lest its fault be taken for the culprit's.
        plan = original.comparison.plan
        below = {rung.name for rung in rungs_below(original.culprit, plan.entrants)}
        faulty = [each for each in original.comparison.suspects if each.target.name in below]
        self._entrants = [original.witness, *faulty, original.culprit]
        self._layers = {layer.name: layer for layer in plan.model.layers}

    def within(self, work: float, seconds: float, search: Callable[[], None]) -> bool:
        """Run a search that makes attempts. Returns whether it ended by itself."""
        self._work, self._deadline = work, time.monotonic() + seconds
        try:
            search()
        except _OutOfBudget:
            return False
        return True

    def attempt(self, case: Case) -> bool:
        if self._work <= 0 or time.monotonic() > self._deadline:
            raise _OutOfBudget
        if self._newly_undefined(case) or not (finding := self.run(case, self._pool)):
            return False
        self.case, self.finding = case, finding
        return True

    def run(self, case: Case, pool: Pool | None) -> Finding | None:
        original, first = self.original, self.original.comparison.plan
        size = case.model.nbytes + sum(layer.macs for layer in case.model.layers)
        self._work -= 1 + case.size * size / MACS_A_UNIT + (0 if pool else RESTART)
        timeout = first.timeout or first.time_limit * HANG_SHARE
        try:
            plan = first.for_case(*case, self._entrants, timeout=timeout)
            with Pool() as fresh:
                comparison = compare(plan, pool or fresh)
        except FirstbyteError:  # a target does not take this model
            return None
        for failure in filter(None, (each.failure for each in comparison.result.targets)):
            self._work -= HANG if failure.kind == "hung" else RESTART
        witness, *_, culprit = plan.entrants
        if (culprit in comparison.suspects) != (original.culprit in original.comparison.suspects):
            return None
        for finding in between(comparison, witness, culprit):
            if (finding.kind, finding.symptom) == (original.kind, original.symptom):
                return finding if keeps_its_cause(original, finding) else None
        return None

    def _newly_undefined(self, case: Case) -> bool:
        """Whether shrinking has made a layer on which a difference would prove nothing."""
        for layer in case.model.layers:
            before = self._layers.get(layer.name)
            for avoids in (entrant.target.avoids for entrant in self._entrants):
                if layer is not before and avoids(layer) and not (before and avoids(before)):
                    return True
        return False
