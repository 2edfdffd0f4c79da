"""Which of a target's results in a chunk can be compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..model import Array
from ..reference import first_maximum
from ..target.trace import stages
from .entrants import Entrant
from .plan import Plan
from .stream import Chunk


@dataclass(frozen=True)
class View:
    """One target's share of a chunk. Tables have a row an input and a column a stage."""

    values: Sequence[Array]
    shown: Array
    """Table: which values are there to be compared."""
    unisolated: Array
    """Table: which were left out because their input was not the reference's."""
    declined: Array
    """Table: which the target does not support."""
    classes: Array
    """The one that it picked or, if it picks none, the one that its output implies."""
    has_class: Array
    logits: Array
    has_logits: Array


def view(plan: Plan, entrant: Entrant, chunk: Chunk) -> View | None:
    """None if the target failed in an earlier chunk."""
    if entrant not in chunk.outcomes:
        return None
    count, names = len(chunk.batch), stages(plan.model)
    trace = chunk.outcomes[entrant].trace
    values = [array[:count] for array in trace.values.values()]
    declined = trace.declined[:count] | [name in entrant.declined for name in names]
    done = trace.done[:count] & ~declined
    recorded = done & plan.wanted(entrant)

    unisolated = np.zeros_like(done)
    if plan.isolate and not plan.isolated(entrant):
        unisolated = recorded & _fed_otherwise(plan, entrant, chunk, done)

    output = names.index(plan.model.outputs[0])
    picked, implied = done[:, -1], done[:, output] & (not plan.model.opaque)
    return View(
        values=values,
        shown=recorded & ~unisolated,
        unisolated=unisolated,
        declined=declined,
        classes=np.where(picked, values[-1], first_maximum(values[output])),
        has_class=(picked | implied) & (not plan.isolate),
        logits=values[output],
        has_logits=done[:, output],
    )


def _fed_otherwise(plan: Plan, entrant: Entrant, chunk: Chunk, done: Array) -> Array:
    """Of a target that ran whole: a table of the stages that did not read what isolation feeds."""
    count = len(chunk.batch)
    own, judged, fed = (
        chunk.outcomes[each].trace.values
        for each in (entrant, plan.judges[entrant.arithmetic], plan.judges[plan.arithmetic])
    )

    def differs(values: Mapping[str, Array], name: str) -> Array:
        return (values[name][:count] != fed[name][:count]).reshape(count, -1).any(axis=1)

    table = np.zeros_like(done)
    strayed = dict.fromkeys(chunk.batch.given, np.zeros(count, bool))
    for column, layer in enumerate(plan.model.layers):
        table[:, column] = np.any([strayed[source.name] for source in layer.inputs], axis=0)
        presumed = table[:, column] | differs(judged, layer.name)  # where it did not show the layer
        strayed[layer.name] = np.where(done[:, column], differs(own, layer.name), presumed)
    table[:, -1] = strayed[plan.model.outputs[0]]
    return table
