"""Before a suspect is blamed, it may be rerun with slower timing, or in another tool."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from ..compare.check import Comparison, Interrupted, OnProgress, compare
from ..compare.entrants import Entrant
from ..compare.plan import Plan
from ..compare.result import Cause, Result
from ..errors import about, users_code
from ..model import CLASS
from ..target import Target
from ..target.pool import Pool
from ..target.protocol import Opinion
from .finding import Finding, between

_MIMICKED_BY_NOISE = "leftover-state", "alignment", "unwritten"


def compare_and_reconsider(plan: Plan, pool: Pool, progress: OnProgress | None) -> Comparison:
    """If a suspect turns out to need a stand-in, the comparison is made again with that."""
    remarks: dict[str, list[str]] = {}
    while True:
        comparison = compare(plan, pool, progress)
        suspects = [e for e in plan.entrants if e.label in comparison.result.suspects]
        try:
            opinions = {e: opinion for e in suspects if (opinion := _ask(e, comparison, pool))}
        except KeyboardInterrupt:  # which may carry a rerun's result
            raise Interrupted(comparison.result) from None
        stand_ins = {e: o.stand_in for e, o in opinions.items() if o.stand_in}
        if not stand_ins:
            return replace(comparison, result=_annotated(comparison.result, opinions, remarks))
        for entrant in stand_ins:
            remarks.setdefault(entrant.label, []).append(opinions[entrant].finding)
        entrants = [replace(e, target=stand_ins[e]) if e in stand_ins else e for e in plan.entrants]
        plan = replace(plan, entrants=entrants)


def _ask(entrant: Entrant, comparison: Comparison, pool: Pool) -> Opinion | None:
    plan = comparison.plan
    failure = comparison.result.targets[plan.entrants.index(entrant)].failure
    judge = plan.judges[entrant.arithmetic]
    first = next(between(comparison, judge, entrant), None)
    if failure and failure.cause:
        opinion: Opinion | None = Opinion(failure.cause, failure.detail.partition("\n")[0])
    else:
        opinion = first and _reconsidered(first, pool)
    if opinion and opinion.id in _MIMICKED_BY_NOISE and first and not _recurs(first, pool):
        return None
    return opinion


def _recurs(first: Finding, pool: Pool) -> bool:
    """Whether the same inputs, in the same order, go wrong in just the same way."""
    plan, entrants = first.comparison.plan, [first.witness, first.culprit]
    inputs = plan.inputs.subset(range(first.row + 1))
    rerun = compare(replace(plan, inputs=inputs, labels=None, entrants=entrants), pool)
    again = next(between(rerun, *entrants), None)
    failure = first.comparison.result.targets[plan.entrants.index(first.culprit)].failure
    if first.actual is None:
        return rerun.result.targets[1].failure == failure
    return bool(again and again.actual is not None and np.array_equal(again.actual, first.actual))


def _reconsidered(first: Finding, pool: Pool) -> Opinion | None:
    plan, judge, entrant = first.comparison.plan, first.witness, first.culprit
    # What the input before left behind may be part of the fault. Later layers are not.
    inputs, layers = plan.inputs.subset(range(max(first.row - 1, 0), first.row + 1)), plan.layers
    if first.kind == "diverged" and first.layer != CLASS:
        order = [each.name for each in plan.model.layers if not layers or each.name in layers]
        layers = order[: order.index(first.layer) + 1]

    def agrees(variant: Target) -> bool:
        variant.expect(inputs, layers)
        entrants = [judge, replace(entrant, target=variant)]
        rerun = replace(plan, inputs=inputs, labels=None, layers=layers, entrants=entrants)
        return bool(compare(rerun, pool).result)

    with about(entrant.label), users_code():
        return entrant.target.reconsider(agrees)


def _annotated(
    result: Result, opinions: dict[Entrant, Opinion], remarks: dict[str, list[str]]
) -> Result:
    causes = {e.label: Cause(o.id, e.label, o.finding) for e, o in opinions.items()}
    return structs.replace(
        result,
        pairs=[
            structs.replace(pair, causes=[causes[n] for n in (pair.a, pair.b) if n in causes])
            if pair.verdict != "equal"
            else pair
            for pair in result.pairs
        ],
        targets=[
            structs.replace(target, remarks=[*remarks.get(target.name, ()), *target.remarks])
            for target in result.targets
        ],
    )
