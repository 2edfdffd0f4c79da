"""Naming the cause: only a known fault that reproduces the target's bytes, on all the evidence."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from ...compare.check import Comparison
from ...compare.result import Cause, Pair
from ...model import CLASS, Array
from ...reference import blas, find_arithmetic
from ...target.pool import Pool
from ..case import Case
from ..finding import Finding, between, findings
from .faults import add_fault, known_faults
from .hidden import whole_model_faults
from .matching import distinct, fitting
from .pattern import describe
from .probing import Prober
from .scene import Fault, Scene
from .working import working

__all__ = ["Fault", "Scene", "add_fault", "explained", "keeps_its_cause"]

_MOST_BYTES = 64 << 20
"""Of the reference's layers, over the inputs that are replayed."""


@blas.one_thread()
def explained(comparison: Comparison, pool: Pool) -> Comparison:
    """The comparison, with a cause or a pattern on each suspect's pairs."""
    plan, pairs = comparison.plan, comparison.result.pairs
    for first in findings(comparison):
        for finding in between(comparison, first.witness, first.culprit):
            # Isolated layers are fed by the run's own reference, which a replay must then be.
            fed_alike = not plan.isolate or finding.witness.arithmetic == plan.arithmetic
            if finding.kind == "diverged" and fed_alike:
                pairs = _explain(finding, pairs, pool)
    return replace(comparison, result=structs.replace(comparison.result, pairs=pairs))


@blas.one_thread()
def keeps_its_cause(original: Finding, candidate: Finding) -> bool:
    """Whether a smaller case still shows a fault that the original was put down to."""
    named = [c.id for c in original.causes if c.bytes_reproduced]
    if not named or candidate.kind != "diverged":
        return True
    scene, actual = _evidence(candidate)
    return bool(fitting((f for f in _suspected(candidate, scene) if f.id in named), scene, actual))


def _explain(finding: Finding, pairs: list[Pair], pool: Pool) -> list[Pair]:
    culprit, (scene, actual) = finding.culprit, _evidence(finding)
    # Its adapter may have established one already.
    causes = [] if finding.causes else _causes(finding, scene, actual, pool)
    pattern = (
        None if causes or finding.causes else f"unexplained: {describe(scene.expected, actual)}"
    )
    steps = [] if _hidden(finding, scene) else working(scene, finding.element or 0)

    def annotated(pair: Pair) -> Pair:
        layer = next(each for each in pair.layers if each.layer == finding.layer)
        if culprit.label not in (pair.a, pair.b) or not layer.first:
            return pair
        pair = structs.replace(pair, causes=[*pair.causes, *causes])
        same_byte = pair.first == layer.first and layer.first.input_number == finding.row
        if (
            not same_byte
            or pair.working
            or layer.first.offset // actual.itemsize != (finding.element or 0)
        ):
            return pair
        return structs.replace(pair, pattern=pattern, working=steps)

    return list(map(annotated, pairs))


def _causes(finding: Finding, scene: Scene, actual: Array, pool: Pool) -> list[Cause]:
    label, layer = finding.culprit.label, finding.layer
    faults = fitting(_suspected(finding, scene), scene, actual)
    if not finding.culprit.target.recorded_cases():
        prober = Prober(scene, finding.culprit, finding.comparison.plan, pool)
        faults = faults and prober.tested(faults)
        if not faults and prober.carries_state():
            sentence = "state is left over: its bytes depend on the input before"
            return [Cause("leftover-state", label, sentence, "Reset it for each input.", layer)]
    return [Cause(f.id, label, f.finding, f.fix, layer, actual.nbytes) for f in distinct(faults)]


def _suspected(finding: Finding, scene: Scene) -> list[Fault]:
    hidden = _hidden(finding, scene)
    return [*known_faults(scene), *(whole_model_faults(scene, hidden) if hidden else ())]


def _hidden(finding: Finding, scene: Scene) -> set[str]:
    """The layers before this one that the target ran unseen, if this one reads any."""
    plan, culprit = finding.comparison.plan, finding.culprit
    if plan.isolated(culprit):
        return set()
    gaps = (gap for pair in finding.comparison.result.pairs for gap in pair.not_compared)
    unseen = {
        g.layer
        for g in gaps
        if g.target in (None, culprit.label) and g.reason in ("missing", "unselected")
    }
    reads = (
        {scene.layer.name} if scene.stage == CLASS else {each.name for each in scene.layer.inputs}
    )
    hidden: set[str] = set()
    for layer in reversed(plan.model.layers):
        if layer.name in reads & unseen:
            hidden.add(layer.name)
            reads |= {source.name for source in layer.inputs}
    return hidden


def _evidence(finding: Finding) -> tuple[Scene, Array]:
    """The inputs that differ come first, then those that agree, with the target's codes on all."""
    plan, differing = finding.comparison.plan, finding.differing
    numbers = [*differing, *finding.agreeing][: max(1, _MOST_BYTES // plan.model.nbytes)]
    case = Case(plan.model, plan.inputs.subset(numbers).read(0, len(numbers)))
    arithmetic = find_arithmetic(finding.witness.arithmetic)
    scene = Scene(plan.model, finding.layer, arithmetic, case.reference(arithmetic.name))
    actual = np.stack(
        [differing.get(n, row) for n, row in zip(numbers, scene.expected, strict=True)]
    )
    return scene, actual
