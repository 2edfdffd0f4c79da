"""Which targets run the same generated cases, and where those come from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hypothesis import strategies as st

from ...compare.entrants import Named, resolve_all
from ...formats.models import ModelSource, load
from ...model import Model
from ...model.layers import OPERATORS
from ...reference import ARITHMETICS
from ...target.protocol import REFERENCE
from ..case import runs_any_model
from ..generate.networks import cases_of, cases_within
from ..generate.scope import Scope, shared_scope
from .reach import suites_of
from .source import Source

MOST_LAYERS, INPUTS = 4, 2
PARTS = 16
"""Networks that run side by side as one model, since loading a model is what takes time."""
GIVEN_INPUTS = 4
"""Inputs at a time, for a model that is not generated here."""


@dataclass(frozen=True)
class Track:
    targets: Sequence[Named]
    sources: Sequence[Source]
    """They take turns."""
    parts: int = 1
    options: Mapping[str, Any] = field(default_factory=dict)
    """For the check."""
    left_out: Sequence[str] = ()
    fixed: bool = False
    """Whether only the inputs are generated."""


def tracks(
    targets: Sequence[Named],
    model: ModelSource | None,
    arithmetic: str | None,
    operators: Collection[str] | None,
    overflow: bool,
) -> Iterator[Track]:
    """One for all that run any network, and one for each other target beside the reference."""
    shared_scope([], arithmetic, operators)  # a wrong name is an error, whether used or not
    references = [each for each in targets if each.target.name == REFERENCE]
    together = []
    for each in targets:
        if each.target.recorded_cases():
            continue
        if model is None and not runs_any_model(each.target):
            for suite in suites_of(each):
                options = {"arithmetic": arithmetic or suite.arithmetic, "layers": suite.layers}
                yield _of_model([*references, each], load(suite.model), **options)
        elif model is None and (family := each.target.networks()) is not None:
            track = _of_models([*references, each], family, arithmetic=arithmetic)
            note = f"other networks on {each.label}: it ran only its own kind, beside {REFERENCE}"
            yield replace(track, left_out=[note])
        else:
            together.append(each)
    if len(together) < 2 and together == references:
        return
    if model is not None:
        yield _of_model(together, load(model), arithmetic=arithmetic)
        return
    together = resolve_all(together)
    if arithmetic is None and _meets_itself(together):
        arithmetic = "tflm"
    scope = shared_scope(together, arithmetic, operators, overflow)
    scopes = [replace(scope, arithmetics=[name]) for name in scope.arithmetics]
    sources = [Source(cases_within(each, MOST_LAYERS, INPUTS)) for each in scopes]
    yield Track(together, sources, PARTS, left_out=list(_lacking(scope)))


def _meets_itself(targets: Sequence[Named]) -> bool:
    """As in ref,ref@single, where the one must not take on the other's arithmetic."""
    pinned = {each.target.name for each in targets if each.arithmetic}
    return any(each.target.name in pinned for each in targets if not each.arithmetic)


def _of_models(targets: Sequence[Named], models: st.SearchStrategy[Model], **options: Any) -> Track:
    return Track(resolve_all(targets), [Source(cases_of(models, GIVEN_INPUTS))], 1, options)


def _of_model(targets: Sequence[Named], model: Model, **options: Any) -> Track:
    track = _of_models(targets, st.just(model), **options)
    labels = ", ".join(each.label for each in targets if each.target.name != REFERENCE)
    note = f"generated layers on {labels or REFERENCE}: only inputs for {model.name} were generated"
    return replace(track, left_out=[note], fixed=True)


def absentees(targets: Sequence[Named], chosen: Sequence[Track]) -> list[str]:
    """A sentence for each target that is on no track."""
    present = {REFERENCE, *(each.target.name for track in chosen for each in track.targets)}
    return [
        f"{each.label} is a recording, and runs no new input"
        if each.target.recorded_cases()
        else f"{each.label} runs only its own model: give that with --model, or in a suite"
        for each in targets
        if each.target.name not in present
    ]


def _lacking(scope: Scope) -> Iterator[str]:
    for kind, every in ("operators", OPERATORS), ("arithmetics", ARITHMETICS):
        lackers: dict[str, list[str]] = {}
        for each in scope.targets:
            declared = getattr(each.target, kind)
            if lacks := [name for name in every if declared is not None and name not in declared]:
                lackers.setdefault(", ".join(lacks), []).append(each.label)
        for names, labels in lackers.items():
            yield f"{kind} not in {', '.join(labels)}: {names}"
