"""The network as a row of layers, and how each fared."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...compare.ablation import LayerCost
from ...compare.result import UNDECLARED, LayerComparison, Pair, Result
from ...model import CLASS
from ..findings import telling_pairs

MOST_LAYERS = 300

STATES = {
    "equal": "equal",
    "partial": "equal, in part",
    "first": "first to differ",
    "differs": "differs",
    "failed": "never finished",
    "unseen": "not compared",
}


@dataclass(frozen=True)
class Strip:
    title: str
    layers: list[tuple[LayerComparison, str]]
    """Each with its state. If there are too many, those around the fault."""
    total: int


def strips(result: Result) -> list[Strip]:
    """One for each pair that tells something, or one for all the pairs."""
    failed = [pair for pair in result.pairs if pair.verdict == "failed"]
    if telling := [*telling_pairs(result, result.pairs), *failed[:1]]:
        return [
            _strip(f"{pair.a} and {pair.b}", [pair], _unfinished(result, pair)) for pair in telling
        ]
    if result.fuzzing:  # each network had layers of its own
        return []
    return [_strip("every pair" if len(result.pairs) > 1 else "", result.pairs)]


def of_costs(costs: Sequence[LayerCost]) -> list[tuple[LayerCost, str]]:
    return [(cost, "equal" if cost.exact_match == 1 else "differs") for cost in costs[:MOST_LAYERS]]


def _unfinished(result: Result, pair: Pair) -> str | None:
    """The layer after the last that a failed target completed."""
    for target in result.targets:
        if target.name in (pair.a, pair.b) and (failure := target.failure) and failure.input:
            lost = {g.layer for g in pair.not_compared if g.reason == "failed"}
            names = [each.layer for each in pair.layers]
            done = names.index(failure.last_layer) + 1 if failure.last_layer in names else 0
            return next((name for name in names[done:] if name in lost), None)
    return None


def _strip(title: str, pairs: Sequence[Pair], unfinished: str | None = None) -> Strip:
    gaps = {gap.layer for pair in pairs for gap in pair.not_compared if gap.reason in UNDECLARED}

    def judged(stage: Sequence[LayerComparison]) -> tuple[LayerComparison, str]:
        best = max(stage, key=lambda each: each.inputs_compared)
        if best.first:
            return best, "first" if best.first == pairs[0].first else "differs"
        if best.layer == unfinished:
            return best, "failed"
        if not best.inputs_compared:
            return best, "unseen"
        uneven = any(each.inputs_compared < best.inputs_compared for each in stage)
        return best, "partial" if uneven or best.layer in gaps else "equal"

    layers = list(map(judged, zip(*(pair.layers for pair in pairs), strict=False)))
    layers = [each for each in layers if (each[0].layer, each[1]) != (CLASS, "unseen")]
    focus = next((n for n, (_, state) in enumerate(layers) if state in ("first", "failed")), 0)
    start = max(0, min(focus - MOST_LAYERS // 2, len(layers) - MOST_LAYERS))
    return Strip(title, layers[start : start + MOST_LAYERS], len(layers))
