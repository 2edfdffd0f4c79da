"""Before a suspect is blamed, it may be rerun with slower timing, or in another tool."""

from copy import copy
from dataclasses import replace
from functools import cached_property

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
        try:
            opinions = {
                each: found
                for each in comparison.suspects
                if (found := _ask(each, comparison, pool))
            }
        except KeyboardInterrupt:  # which may carry a rerun's result
            raise Interrupted(comparison.result) from None
        stand_ins = {each: found.stand_in for each, found in opinions.items() if found.stand_in}
        if not stand_ins:
            return replace(comparison, result=_annotated(comparison.result, opinions, remarks))
        for entrant, stand_in in stand_ins.items():
            stand_in.expect(plan.inputs, plan.layers)
            remarks.setdefault(entrant.label, []).append(opinions[entrant].finding)
        entrants = [
            replace(each, target=stand_ins[each]) if each in stand_ins else each
            for each in plan.entrants
        ]
        plan = replace(plan, entrants=entrants)


def _ask(suspect: Entrant, comparison: Comparison, pool: Pool) -> Opinion | None:
    finding = next(between(comparison, comparison.plan.judges[suspect.arithmetic], suspect), None)
    if finding is None:
        return None
    reruns, failure = _Reruns(finding, pool), comparison.report(suspect).failure
    opinion: Opinion | None
    if failure and failure.cause:
        opinion = Opinion(failure.cause, failure.detail.partition("\n")[0])
    else:
        with about(suspect.label), users_code():
            opinion = suspect.target.reconsider(reruns.agrees)
    if opinion and opinion.id in _MIMICKED_BY_NOISE and not reruns.recurs():
        return None
    return opinion


class _Reruns:
    """Of one copy of a target, in the culprit's place, as far as the layer that differed."""

    def __init__(self, finding: Finding, pool: Pool) -> None:
        self._finding, self._pool = finding, pool
        self._unchanged = copy(finding.culprit.target)
        self._so_far = range(finding.row + 1)
        self._recent = self._so_far[-2:]  # what the input before left behind may be the fault

    def agrees(self, variant: Target) -> bool:
        """Whether it is right on inputs where the culprit is not."""
        if not self._run(variant, self._recent).result:
            return False
        return not self._needs_history or bool(self._run(variant, self._so_far).result)

    def recurs(self) -> bool:
        """Whether the same inputs, in the same order, go wrong in just the same way."""
        first, rerun = self._finding, self._run(self._unchanged, self._so_far)
        witness, culprit = rerun.plan.entrants
        if first.actual is None:
            return rerun.report(culprit).failure == first.comparison.report(first.culprit).failure
        again = next(between(rerun, witness, culprit), None)
        return bool(
            again and again.actual is not None and np.array_equal(again.actual, first.actual)
        )

    @cached_property
    def _needs_history(self) -> bool:
        """Whether the culprit itself is right on the recent inputs, so that any variant is."""
        if self._recent == self._so_far or self._unchanged.recorded_cases():
            return False
        return bool(self._run(self._unchanged, self._recent).result)

    def _run(self, target: Target, rows: range) -> Comparison:
        finding, plan = self._finding, self._finding.comparison.plan
        inputs, layers = plan.inputs.subset(rows), plan.layers
        if finding.kind == "diverged" and finding.layer != CLASS:
            order = [each.name for each in plan.model.layers if not layers or each.name in layers]
            layers = order[: order.index(finding.layer) + 1]
        target.expect(inputs, layers)
        rerun = replace(
            plan,
            entrants=[finding.witness, replace(finding.culprit, target=target)],
            inputs=inputs,
            layers=layers,
            labels=None,
            inputless=(),
            jobs=1,
            cluster=None,
        )
        return compare(rerun, self._pool)


def _annotated(
    result: Result, opinions: dict[Entrant, Opinion], remarks: dict[str, list[str]]
) -> Result:
    causes = {
        suspect.label: Cause(opinion.id, suspect.label, opinion.finding)
        for suspect, opinion in opinions.items()
    }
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
