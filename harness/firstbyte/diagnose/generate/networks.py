"""Whole networks: layer after layer, each within the targets' scope."""

from collections.abc import Callable

from hypothesis import assume
from hypothesis import strategies as st

from ...errors import FirstbyteError
from ...model import Model
from ...model.layers import AnyLayer
from ...reference import find_arithmetic
from ..case import Case, assemble
from . import elementwise, movement, neurons, pooling, weighted
from .dice import Dice
from .draft import Draft
from .scope import Scope

NAME = "generated"
TRIES = 12
"""For each layer, to draw one that no target declines."""

LAYERS: dict[str, tuple[Callable[[Draft], AnyLayer], int]] = {
    "dense": (weighted.dense, 8),
    "conv": (weighted.conv, 8),
    "depthwise": (weighted.depthwise, 4),
    "max_pool": (pooling.max_pool, 2),
    "average_pool": (pooling.average_pool, 2),
    "mean": (pooling.mean, 2),
    "reduce_max": (pooling.reduce_max, 1),
    "add": (elementwise.add, 2),
    "sub": (elementwise.sub, 1),
    "mul": (elementwise.mul, 2),
    "quantize": (elementwise.quantize, 2),
    "activation": (elementwise.activation, 5),
    "softmax": (elementwise.softmax, 2),
    "reshape": (movement.reshape, 1),
    "transpose": (movement.transpose, 1),
    "slice": (movement.slice_, 1),
    "pad": (movement.pad, 1),
    "space_to_batch": (movement.space_to_batch, 1),
    "batch_to_space": (movement.batch_to_space, 1),
    "concat": (movement.concat, 1),
    "neurons": (neurons.neurons, 1),
}
"""For each operator: how to draw one, and how often, by how much can go wrong in it."""


@st.composite
def cases_within(draw: st.DrawFn, scope: Scope, most_layers: int, count: int) -> Case:
    arithmetic = draw(st.sampled_from(scope.arithmetics))
    draft = Draft(find_arithmetic(arithmetic), list(scope.dtypes), count)
    # As a list, with dice for each layer, so that Hypothesis can drop one and keep the rest.
    draw(st.lists(_grow(draft, scope), min_size=1, max_size=most_layers))
    assume(draft.layers)
    return assemble(NAME, draft.layers, draft.codes, arithmetic)


@st.composite
def _grow(draw: st.DrawFn, draft: Draft, scope: Scope) -> None:
    draft.dice = Dice(draw)
    makers = [make for op, (make, n) in LAYERS.items() if op in scope.operators for _ in range(n)]
    make = draft.dice.pick(*makers)
    for _ in range(TRIES):
        try:
            layer = make(draft)
        except FirstbyteError:  # it drew no valid layer, which must not end a run
            continue
        if scope.admits(layer, draft.arithmetic.name):
            draft.add(layer)
            break


@st.composite
def cases_of(draw: st.DrawFn, models: st.SearchStrategy[Model], count: int) -> Case:
    """Inputs for models that were not made here."""
    model, dice = draw(models), Dice(draw)
    return Case(model, {t.name: dice.codes(t, count, model.input_reach) for t in model.inputs})
