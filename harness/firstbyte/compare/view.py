"""Which of a target's results in a chunk can be compared."""

from collections.abc import Sequence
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
    classes: Array
    has_class: Array
    logits: Array
    has_logits: Array


def view(plan: Plan, entrant: Entrant, chunk: Chunk, wanted: Array) -> View | None:
    """`wanted` marks the stages that the user selected."""
    if entrant not in chunk.outcomes:
        return None
    count, names = len(chunk.batch), stages(plan.model)
    trace = chunk.outcomes[entrant].trace
    values = [array[:count] for array in trace.values.values()]
    done = trace.done[:count] & [name not in entrant.declined for name in names]
    done &= ~trace.declined

    unisolated = np.zeros_like(done)
    if plan.isolate and not plan.isolated(entrant):
        # It ran whole. A stage counts as isolated only where its sources were not seen to differ.
        reference = chunk.outcomes[plan.judges[plan.arithmetic]].trace.values
        sources = [[source.name for source in layer.inputs] for layer in plan.model.layers]
        strayed = dict.fromkeys(chunk.batch.given, np.zeros(count, bool))
        for column, reads in enumerate([*sources, plan.model.outputs[:1]]):
            unisolated[:, column] = np.any([strayed[source] for source in reads], axis=0)
            differs = (values[column] != reference[names[column]][:count]).reshape(count, -1)
            strayed[names[column]] = np.where(
                done[:, column], differs.any(1), unisolated[:, column]
            )
        unisolated &= done

    shown = done & wanted & ~unisolated
    # The class that it picked or, if it picks none, the one that its output implies.
    logits = names.index(plan.model.outputs[0])
    classes = np.where(done[:, -1], values[-1], first_maximum(values[logits]))
    has_class = (done[:, -1] | (done[:, logits] & (not plan.model.opaque))) & (not plan.isolate)
    return View(
        values, shown, unisolated & wanted, classes, has_class, values[logits], done[:, logits]
    )
