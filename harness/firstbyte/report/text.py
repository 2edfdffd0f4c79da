"""A result as a few lines for the terminal."""

import math
from collections.abc import Iterator, Sequence

from ..compare.result import Pair, Result, TargetReport
from .circumstances import how_it_ran
from .findings import what_was_found
from .words import count, series, titled


def to_text(result: Result, pair: Pair | None = None) -> str:
    """The whole result, or only what bears on one pair."""
    pairs = [pair] if pair else result.pairs
    names = {name for each in pairs for name in (each.a, each.b)}
    targets = [target for target in result.targets if target.name in names]
    sections = [*what_was_found(result, targets, pairs), *how_it_ran(result, targets, pairs)]
    return "\n".join([headline(result, targets, pairs), "", *titled(sections)])


def headline(result: Result, targets: Sequence[TargetReport], pairs: Sequence[Pair]) -> str:
    verdicts = {pair.verdict for pair in pairs}
    sentences = [
        f"{target.name} {target.failure.kind if target.failure else 'diverges'}."
        for target in targets
        if target.blame
    ]
    if not sentences and "diverged" in verdicts:
        pair = next(pair for pair in pairs if pair.first)
        sentences = [f"{pair.a} and {pair.b} differ."]
    elif not sentences and verdicts != {"equal"}:
        sentences = ["A target failed." if "failed" in verdicts else "The check is incomplete."]
    return " ".join([*sentences, *_agreement(result, targets, pairs)])


def _agreement(
    result: Result, targets: Sequence[TargetReport], pairs: Sequence[Pair]
) -> Iterator[str]:
    """Of the targets that match the reference or, if all are equal, of all."""
    equal = [pair for pair in pairs if pair.verdict == "equal"]
    sound = [t.name for t in targets if len(equal) == len(pairs) or not t.leaves_reference_at]
    among = [pair for pair in equal if pair.a in sound and pair.b in sound]
    names = [name for name in sound if any(name in (pair.a, pair.b) for pair in among)]
    if among and (result.fuzzing or len(among) == math.comb(len(names), 2)):
        if tried := result.fuzzing:
            layers = sum(tried.operators.values())
            networks = count(tried.networks, "generated network")
            if result.verdict in ("equal", "incomplete"):
                yield f"{series(names)} agree on {count(layers, 'layer')} in {networks}."
            return
        stages = zip(*(pair.layers for pair in among), strict=True)
        layers = sum(all(each.bytes_compared for each in stage) for stage in stages)
        total = len(among[0].layers) - 1
        extent = count(total, "layer") if layers == total else f"{layers} of {total} layers"
        yield f"{series(names)} agree on {extent} × {count(result.inputs_run, 'input')}."
