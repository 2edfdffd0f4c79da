"""`--boundaries`: after a check that passes, more checks on inputs aimed at each requantizer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from ..compare.check import Comparison, OnProgress
from ..compare.entrants import Entrant
from ..compare.plan import Plan
from ..compare.result import Boundary
from ..errors import FirstbyteError
from ..formats.inputs import Inputs
from ..model import Array, Model
from ..model.layers import Weighted
from ..reference import Rounding, blas, find_arithmetic
from ..reference.kernels.weighted import requantizer
from ..target.pool import Pool
from .aim.search import Codes, Watcher, search
from .aim.solve import aimed, inputs_needed
from .aim.staircase import Staircase
from .case import model_of, runs_any_model
from .causes.faults.rounding import rivals
from .second_opinion import compare_and_reconsider

MOST_MACS, MOST_BYTES = 5e9, 64 << 20
"""What the aimed inputs may cost a target in all, and take up for one layer."""
_STARTS = 64

Round = tuple[Model, Codes, Sequence[Staircase], list[Entrant]]


def require_aimable(plan: Plan) -> None:
    if not _staircases(plan):
        raise FirstbyteError(
            "--boundaries needs a convolution, depthwise or dense layer to aim at."
        )
    if not any(_groups(plan)):
        raise FirstbyteError("--boundaries needs two targets that can be run. A recording cannot.")


@blas.one_thread()
def with_boundaries(passed: Comparison, pool: Pool, progress: OnProgress | None) -> Comparison:
    """The first aimed comparison that does not pass, or else the given one, with the coverage."""
    plan, reached, outcome = passed.plan, list[Boundary](), passed
    for model, codes, staircases, entrants in _rounds(plan):
        inputs = _named(codes, f"inputs aimed at the steps of {plan.model.name}, seed {plan.seed}")
        aimed_plan = plan.for_case(
            model, inputs, entrants, jobs=plan.jobs, cluster=plan.cluster, fail_fast=plan.fail_fast
        )
        comparison = compare_and_reconsider(aimed_plan, pool, progress)
        reached += _coverage(comparison, staircases, alone=model is not plan.model)
        if comparison.result.shows_a_fault:
            outcome = comparison
            break
    return replace(outcome, result=structs.replace(outcome.result, boundaries=reached))


def _staircases(plan: Plan) -> list[Staircase]:
    layers = [each for each in plan.model.layers if isinstance(each, Weighted)]
    chosen = [each for each in layers if plan.layers is None or each.name in plan.layers]
    return [Staircase(layer, find_arithmetic(plan.arithmetic)) for layer in chosen]


def _groups(plan: Plan) -> tuple[list[Entrant], list[Entrant]]:
    """Those to give each layer alone, and those to give the whole model. Each has two or none."""
    runnable = [e for e in plan.entrants if not e.target.recorded_cases()]
    references = [e for e in runnable if e.is_reference] or [plan.judges[plan.arithmetic]]
    alone = [e for e in runnable if runs_any_model(e.target) and not e.is_reference]
    whole = [e for e in runnable if not runs_any_model(e.target)]
    alone = [*references, *alone]
    return alone if len(alone) > 1 else [], [*references, *whole] if whole else []


def _rounds(plan: Plan) -> Iterator[Round]:
    (alone, whole), staircases = _groups(plan), _staircases(plan)
    shares = (
        _shares([inputs_needed(each) * each.layer.macs for each in staircases]) if alone else []
    )
    for staircase, share in zip(staircases, shares, strict=False):
        layer = staircase.layer
        able = [entrant for entrant in alone if layer.name not in entrant.declined]
        codes = _aimed(staircase, share / layer.macs, plan.seed)
        if len(able) > 1 and len(codes):
            model = model_of([layer], plan.model.name, plan.arithmetic)
            yield model, {layer.inputs[0].name: codes}, [staircase], able
    if whole:
        yield plan.model, _for_whole_model(plan, staircases), staircases, whole


def _shares(costs: Sequence[float]) -> list[float]:
    """Each gets what it asks for, up to an even share of what the cheaper ones leave."""
    left, shares = MOST_MACS, [0.0] * len(costs)
    for done, index in enumerate(np.argsort(costs)):
        shares[index] = left / (len(costs) - done)
        left -= min(shares[index], costs[index])
    return shares


def _disputes(staircase: Staircase) -> list[Array]:
    """For each rule that a port might use instead, the keys that give it away."""
    layer = staircase.layer
    rules = [] if layer.integer else [rule for *_, rule in rivals(layer, staircase.arithmetic)]
    found = (staircase.disputed(requantizer(layer, r)) for r in rules if isinstance(r, Rounding))
    return sorted({keys.tobytes(): keys for keys in found if len(keys)}.values(), key=len)


def _aimed(staircase: Staircase, affordable: float, seed: int) -> Array:
    most = max(1, int(min(affordable, MOST_BYTES // staircase.layer.inputs[0].nbytes)))
    urgent = None
    if most < inputs_needed(staircase):
        urgent = np.concatenate(
            [[0], *(keys[:: -(-len(keys) // 8)] for keys in _disputes(staircase))]
        )
    return aimed(staircase, most, seed, urgent)


def _for_whole_model(plan: Plan, staircases: Sequence[Staircase]) -> Codes:
    model, macs = plan.model, sum(layer.macs for layer in plan.model.layers)
    starts = plan.inputs.read(
        0, min(plan.inputs.count, _STARTS, max(1, MOST_BYTES // 8 // model.nbytes))
    )
    first = [each for each in staircases if each.layer.inputs[0] in model.inputs]
    parts = [starts]
    for staircase in first:
        codes = _aimed(staircase, MOST_MACS / 4 / macs / len(first), plan.seed)
        others = {name: batch[:1].repeat(len(codes), axis=0) for name, batch in starts.items()}
        parts.append({**others, staircase.layer.inputs[0].name: codes})
    deeper = [each for each in staircases if each not in first]
    disputes = [(each.layer.name, keys) for each in deeper for keys in _disputes(each)]
    watch = Watcher(model, find_arithmetic(plan.arithmetic), deeper)
    parts += search(model, watch, disputes, starts, plan.seed)
    return {name: np.concatenate([part[name] for part in parts]) for name in starts}


def _named(codes: Codes, origin: str) -> Inputs:
    def read(start: int, stop: int) -> Codes:
        return {name: batch[start:stop] for name, batch in codes.items()}

    return Inputs(origin, len(next(iter(codes.values()))), read, "aimed_{:03}".format)


def _coverage(
    comparison: Comparison, staircases: Sequence[Staircase], alone: bool
) -> Iterator[Boundary]:
    """Counted from the accumulators that the inputs really give."""
    plan, result = comparison.plan, comparison.result
    watch = Watcher(plan.model, find_arithmetic(plan.arithmetic), staircases)
    met = {each.layer.name: [np.empty(0, np.int64)] for each in staircases}
    step = max(1, (1 << 20) // plan.model.nbytes)
    for start in range(0, result.inputs_run, step):
        batch = plan.inputs.read(start, min(start + step, result.inputs_run))
        keys = watch(batch, set(met))
        for each in staircases:
            met[each.layer.name].append(np.unique(each.beside_steps(keys[each.layer.name])))

    for staircase in staircases:
        name = staircase.layer.name
        compared = [
            p
            for p in result.pairs
            for each in p.layers
            if each.layer == name and each.inputs_compared
        ]
        targets = list(dict.fromkeys(label for pair in compared for label in (pair.a, pair.b)))
        if targets:
            hit = staircase.steps_hit(np.concatenate(met[name]))
            yield Boundary(name, targets, alone, result.inputs_run, len(staircase.steps), hit)
