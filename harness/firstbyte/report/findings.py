"""What went wrong, in titled lines: the place, the suspect, the cause, the smallest case."""

import shlex
from collections.abc import Iterator, Sequence

from ..compare.result import LayerComparison, Pair, Result, TargetReport
from ..model import CLASS
from .explanation import causes, suspects, where_it_begins
from .words import Section, count, place, table


def what_was_found(
    result: Result, targets: Sequence[TargetReport], pairs: Sequence[Pair]
) -> Iterator[Section]:
    yield from _failures(targets)
    yield from _divergences(result, pairs)
    yield from suspects(result)
    yield from causes(pairs)
    for pair in telling_pairs(result, pairs):
        if all(cause.bytes_reproduced for cause in pair.causes):  # else it is not the arithmetic
            yield "arithmetic", pair.working
    yield from _smallest_cases(pairs)
    yield "pairs", _pairs(pairs) if len(pairs) > 1 and not result else []


def _failures(targets: Sequence[TargetReport]) -> Iterator[Section]:
    for target in targets:
        if target.failure:
            printed = [f"  {line}" for line in target.failure.output.splitlines()]
            yield "failure", [*target.failure.sentence(target.name).splitlines(), *printed]


def telling_pairs(result: Result, pairs: Sequence[Pair]) -> list[Pair]:
    """The diverged pairs worth spelling out: each suspect's, with a sound target if possible."""
    diverged = [pair for pair in pairs if pair.first]
    strayed = {target.name for target in result.targets if target.leaves_reference_at}
    diverged.sort(key=lambda pair: {pair.a, pair.b} <= strayed)
    chosen = {
        (pair.a, pair.b): pair
        for name in result.suspects
        if name in strayed
        for pair in [each for each in diverged if name in (each.a, each.b)][:1]
    }
    return list(chosen.values()) or diverged[:1]


def _divergences(result: Result, pairs: Sequence[Pair]) -> Iterator[Section]:
    for pair in telling_pairs(result, pairs):
        first, *later = (layer for layer in pair.layers if layer.first)
        yield "first divergence", [*_detail(pair, first), *where_it_begins(pair)]
        if result.isolate:
            yield from (("also, in isolation", [*_detail(pair, layer)]) for layer in later)


def _detail(pair: Pair, layer: LayerComparison) -> Iterator[str]:
    first = layer.first
    assert first
    yield place(first)
    yield f"{pair.a} {first.a}, {pair.b} {first.b}"
    yield from extent(pair, layer)


def extent(pair: Pair, layer: LayerComparison) -> Iterator[str]:
    first = layer.first
    assert first
    spread = f"{layer.inputs_differing:,} of {count(layer.inputs_compared, 'input')}"
    if layer.layer == CLASS:
        yield f"the class differs on {spread}"
        return
    size, one = layer.bytes_compared // layer.inputs_compared, layer.inputs_compared == 1
    overall = "" if one else f" on this input, {layer.bytes_differing:,} over {spread}"
    most = f"by at most {layer.largest_deviation:,}"
    yield f"differing bytes: {first.bytes_differing:,} of {size:,}{overall}, {most}"
    if first.classes and pair.classes_changed is not None:
        a, b = first.classes
        here = f"stays {a}" if a == b else f"changes from {a} to {b}"
        if one:
            yield f"the class {here}"
        elif changed := pair.classes_changed:
            yield f"the class {here} here, and differs on {count(changed, 'input')} in all"
        else:
            yield "the class is the same on every input"


def _smallest_cases(pairs: Sequence[Pair]) -> Iterator[Section]:
    for shrunk in dict.fromkeys(pair.shrunk for pair in pairs if pair.shrunk):
        replay = [replay_command(shrunk.path)] if shrunk.path else []
        yield "smallest case", [shrunk.summary, *replay]


def replay_command(path: str) -> str:
    return f"firstbyte replay {shlex.quote(path)}"


def _pairs(pairs: Sequence[Pair]) -> list[str]:
    rows = []
    for pair in pairs:
        outcome: str = pair.verdict
        if first := pair.first:
            outcome = f"{place(first)}: {first.a} and {first.b}"
            if first.layer != CLASS:
                outcome += f"; {count(first.bytes_differing, 'byte')}"
                outcome += {True: "; class changed", False: "; same class", None: ""}[
                    first.class_changed
                ]
        rows.append((f"{pair.a}, {pair.b}", outcome))
    return table(rows)
