"""Comparing two dumps, or targets with their model built in, when there is no model."""

import os
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from ..errors import FirstbyteError
from ..formats import dumps, outline
from ..formats.inputs import Inputs, InputSource
from ..formats.outline import INPUT, OutlineSource, Row
from ..model import Model, format_shape
from ..target.adapters.dump import Recorded, Recording
from ..target.pool import Pool
from ..target.registry import names
from .check import OnProgress, compare
from .entrants import Named, TargetSource, resolve
from .plan import make_plan
from .result import Result
from .survey import Survey

Side = TargetSource | os.PathLike[str]


def diff(
    a: Side,
    b: Side,
    layers: OutlineSource | None = None,
    *,
    inputs: InputSource | None = None,
    random: int | None = None,
    seed: int = 0,
    timeout: float | None = None,
    progress: OnProgress | None = None,
) -> Result:
    """Compare two dumps, by their paths, or two targets that have their model built in.

    `layers` lists the layers in running order, as "conv1:28x28x32:int8,pool1", or names a file
    that does. What it leaves out is inferred from the dumps. A row named "input" is the input.
    """
    sides = [_resolve(a), _resolve(b)]
    recordings = [side.target for side in sides if isinstance(side.target, Recording)]
    if len({(each.path.resolve(), repr(each.map)) for each in recordings}) < len(recordings):
        raise FirstbyteError(f"{sides[0].label} and {sides[1].label} are the same dump.")
    given = [] if layers is None else outline.read(layers)
    survey = _survey(recordings, given)
    rows = given or [*map(Row, survey.layers)]
    if survey.holds(INPUT) and all(row.name != INPUT for row in rows):
        rows = [Row(INPUT), *rows]
    if len(recordings) < 2 and (len(rows) < 2 or all(row.name != INPUT for row in rows)):
        raise FirstbyteError(
            "To run a target, give its input and layers with --layers, as in "
            "input:28x28x1:int8,conv1:28x28x32:int8."
        )
    whole = [survey.complete(row) for row in rows]
    model = outline.model("no model", whole)

    widths = {row.name: row.bits for row in whole if row.bits and row.bits not in (8, 16, 32)}
    for side in sides:
        if isinstance(side.target, Recorded):
            side.target.widths = widths
    if len(recordings) == 2 and inputs is None and random is None:
        inputs = _nameless_inputs(recordings, model)
    plan = make_plan(model, inputs, sides, random=random, seed=seed, timeout=timeout)
    with Pool() as pool:
        result = compare(plan, pool, progress).result
    inferred = [new for old, new in zip(rows, whole, strict=True) if old != new]
    return _with_caveats(result, inferred, ordered=bool(given) or survey.ordered)


def _resolve(side: Side) -> Named:
    is_name = isinstance(side, str) and side.partition(":")[0] in names()
    if isinstance(side, str | os.PathLike) and not is_name:
        return Named(os.fspath(side), resolve(f"dump:{os.fspath(side)}").target)
    named = resolve(side)  # type: ignore[arg-type]
    if not named.target.fixed_model:
        raise FirstbyteError(
            f"The target {named.label} needs a model: use `firstbyte check`. "
            f"For a dump of that name, write ./{named.label}."
        )
    return named


def _survey(recordings: Sequence[Recording], given: Sequence[Row]) -> Survey:
    """Of the dumps that need no map, since a map's files mean nothing without their shapes."""
    plain = [each.path for each in recordings if each.map == dumps.DumpMap()]
    found = [dumps.find(path, lambda case: bool(case.entries())) for path in plain]
    stems = [dump.lone.name for dump in found if dump.lone]
    if given:
        return Survey(found, next((row.name for row in given if row.name in stems), given[-1].name))
    return Survey(found, stems[0] if len(stems) == 1 else "output")


def _nameless_inputs(recordings: Sequence[Recording], model: Model) -> Inputs | None:
    """Stand-ins under the cases' names, unless a dump holds the real ones."""
    for each in recordings:
        each.accept(model)
        if each.recorded_inputs(model):
            return None
    found = [each.dump for each in recordings]
    several = [case for dump in found if not dump.single for case in dump.cases]
    cases = [case for case in several if case.number is None] or several or found[0].cases
    labels, (tensor,) = [*dict.fromkeys(case.name for case in cases)], model.inputs
    return Inputs(
        "unknown: the dumps do not hold them, and are trusted to be of the same ones",
        len(labels),
        lambda start, stop: {INPUT: np.zeros((stop - start, *tensor.shape), tensor.dtype)},
        labels.__getitem__,
    )


def _with_caveats(result: Result, inferred: Sequence[Row], ordered: bool) -> Result:
    differing = [layer.layer for layer in result.pairs[0].layers if layer.bytes_differing]
    notes = [
        f"{row.name} was taken to be {format_shape(row.tensor.shape)} "
        f"{'u' * (not row.signed)}int{row.bits}; --layers can say otherwise"
        for row in inferred
        if row.name in differing[:1]
    ]
    if len(differing) > 1 and not ordered:
        notes.append(
            f"the layers' order is unknown, so the first to differ may be any of "
            f"{', '.join(differing)}; list them in order with --layers"
        )
    return structs.replace(result, notes=[*result.notes, *notes])
