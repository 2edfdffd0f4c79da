"""From a failure on a whole run to a small case: its input, its layer, then that layer's sizes."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...model import CLASS, Array
from ..case import Case, assemble, runs_any_model
from ..finding import Finding
from .axis import Axis, shorten
from .layer import layer_axes
from .piece import Piece
from .trial import Trial
from .values import code_axes

MOST_EARLIER = 8
"""Inputs to run first, for a fault that needs what they leave behind."""


def search(trial: Trial) -> None:
    """Leaves the smallest case in the trial, or none if the failure does not recur."""
    if not any(map(trial.attempt, _starts(trial.finding))):
        return
    before = None
    while trial.case is not before:
        before = trial.case
        for axes in _whole_axes, _inner_axes:
            for index in range(len(axes(trial))):
                shorten(partial(_nth, axes, index, trial), trial.attempt)


def _nth(axes: Callable[[Trial], list[Axis]], index: int, trial: Trial) -> Axis:
    """Of the trial's case as it is now."""
    return axes(trial)[index]


def _starts(finding: Finding) -> Iterator[Case]:
    """The smallest first, as most faults need no more than their layer and input."""
    plan, row = finding.comparison.plan, finding.row
    name = plan.model.outputs[0] if finding.layer == CLASS else finding.layer
    earlier = (tuple(range(max(row - count, 0), row + 1)) for count in (0, 1, MOST_EARLIER))
    for rows in dict.fromkeys([*earlier, (row, row)]):
        case = Case(plan.model, plan.inputs.subset(rows).read(0, len(rows)))
        if _may_cut(finding):
            index = [layer.name for layer in plan.model.layers].index(name)
            yield _some_layers(case, finding, np.array([index]))
        yield case


def _whole_axes(trial: Trial) -> list[Axis]:
    case = trial.case
    assert case
    layers = len(case.model.layers) if _may_cut(trial.finding) else 1
    return [Axis(layers, partial(_some_layers, case, trial.finding)), Axis(case.size, case.rows)]


def _inner_axes(trial: Trial) -> list[Axis]:
    case = trial.case
    assert case
    if len(case.model.layers) == 1 and _may_cut(trial.finding):
        return layer_axes(Piece(case, trial.finding.element))
    return code_axes(case)


def _may_cut(finding: Finding) -> bool:
    return runs_any_model(finding.culprit.target) and runs_any_model(finding.witness.target)


def _some_layers(case: Case, finding: Finding, kept: Array) -> Case:
    """The reference supplies what the other layers made."""
    arithmetic = finding.witness.arithmetic
    layers = [case.model.layers[index] for index in kept]
    return assemble(case.model.name, layers, case.reference(arithmetic), arithmetic)
