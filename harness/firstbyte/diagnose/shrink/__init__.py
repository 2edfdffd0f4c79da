"""Shrinking: from a failure to the smallest case that fails in the same way, saved in a folder."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ...compare.check import Comparison, Interrupted
from ...compare.result import Result, Shrunk
from ...target.pool import Pool
from ..case import Case
from ..finding import Finding, findings
from .keep import Smallest, keep
from .search import search
from .trial import Trial

BUDGET, HEAD_START = (400, 15.0), (30, 5.0)
"""For one failure: units of work, and the seconds that stop a target which is very slow."""

HeadStart = Callable[[Callable[[Case], bool]], None]
"""Given a test of whether a case fails, it offers that some."""

Reports = str | os.PathLike[str]
REPORTS = "reports"


def with_smallest_cases(comparison: Comparison, pool: Pool, reports: Reports) -> Result:
    """The comparison's result, with a saved case for each suspect."""
    result = comparison.result
    try:
        for finding in findings(comparison):
            shrunk = keep(shrink(finding, pool), Path(reports))
            result = with_shrunk(result, finding.culprit.label, shrunk)
    except KeyboardInterrupt:
        raise Interrupted(result) from None
    return result


def shrink(finding: Finding, pool: Pool, head_start: HeadStart | None = None) -> Smallest:
    """`head_start` may find a smaller case by other means, from which the search goes on."""
    plan = finding.comparison.plan
    name = plan.inputs.name(finding.row)
    whole = Case(plan.model, plan.inputs.read(finding.row, finding.row + 1))
    if finding.culprit.target.recorded_cases() or finding.witness.target.recorded_cases():
        return Smallest(finding, whole, finding, [name], "a recording cannot be shrunk")

    # A warm worker is quick, but may fail only through what earlier candidates left in it.
    for workers in pool, None:
        trial = Trial(finding, workers)
        if head_start and workers:
            trial.within(*HEAD_START, partial(head_start, trial.attempt))
        remark = "" if trial.within(*BUDGET, partial(search, trial)) else "shrinking was cut short"
        if trial.case is None:
            break
        if not workers or trial.run(trial.case, None):
            names = [f"img_{row:03}" for row in range(trial.case.size)]
            return Smallest(finding, trial.case, trial.finding, names, remark)
    return Smallest(finding, whole, finding, [name], remark or "it did not fail again")


def with_shrunk(result: Result, culprit: str, shrunk: Shrunk) -> Result:
    pairs = [
        replace(pair, shrunk=pair.shrunk or shrunk)
        if culprit in (pair.a, pair.b) and pair.verdict in ("diverged", "failed")
        else pair
        for pair in result.pairs
    ]
    return replace(result, pairs=pairs)
