"""Before a suspect is blamed, it may be rerun with slower timing, or in another tool."""

from dataclasses import replace

from msgspec import structs

from ..compare.check import Comparison, OnProgress, compare
from ..compare.entrants import Entrant
from ..compare.plan import Plan
from ..compare.result import Cause, Failure, Result
from ..errors import about, users_code
from ..target import Target
from ..target.pool import Pool
from ..target.protocol import Opinion


def compare_and_reconsider(plan: Plan, pool: Pool, progress: OnProgress | None) -> Comparison:
    """If a suspect turns out to need a stand-in, the comparison is made again with that."""
    remarks: dict[str, list[str]] = {}
    while True:
        comparison = compare(plan, pool, progress)
        opinions = {
            entrant: opinion
            for entrant in plan.entrants
            if entrant.label in comparison.result.suspects
            and (opinion := _ask(entrant, comparison, pool))
        }
        stand_ins = {e: o.stand_in for e, o in opinions.items() if o.stand_in}
        if not stand_ins:
            return replace(comparison, result=_annotated(comparison.result, opinions, remarks))
        for entrant in stand_ins:
            remarks.setdefault(entrant.label, []).append(opinions[entrant].finding)
        entrants = [replace(e, target=stand_ins[e]) if e in stand_ins else e for e in plan.entrants]
        plan = replace(plan, entrants=entrants)


def _ask(entrant: Entrant, comparison: Comparison, pool: Pool) -> Opinion | None:
    failure = _failure(entrant, comparison)
    if failure and failure.cause:
        return Opinion(failure.cause, failure.detail.partition("\n")[0])
    plan, number = comparison.plan, _first_bad_input(entrant, comparison)

    def agrees(variant: Target) -> bool:
        judge, rerun = plan.judges[entrant.arithmetic], replace(entrant, target=variant)
        # What the input before left behind may be part of the fault.
        inputs = plan.inputs.subset(range(max(number - 1, 0), number + 1))
        return bool(
            compare(replace(plan, inputs=inputs, labels=None, entrants=[judge, rerun]), pool).result
        )

    with about(entrant.label), users_code():
        return entrant.target.reconsider(agrees)


def _first_bad_input(entrant: Entrant, comparison: Comparison) -> int:
    plan = comparison.plan
    judge = plan.judges[entrant.arithmetic]
    for pair in (judge, entrant), (entrant, judge):
        for evidence in comparison.evidence.get(pair, {}).values():
            return min(evidence.differing)
    failure = _failure(entrant, comparison)
    return (failure and failure.input_number) or 0


def _failure(entrant: Entrant, comparison: Comparison) -> Failure | None:
    return comparison.result.targets[comparison.plan.entrants.index(entrant)].failure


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
