"""What went wrong, in titled lines: the place, the suspect, the cause, the smallest case."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ..compare.result import Cause, LayerComparison, Pair, Result, TargetReport
from ..model import CLASS
from .words import Section, count, place, series, table


def what_was_found(
    result: Result, targets: Sequence[TargetReport], pairs: Sequence[Pair]
) -> Iterator[Section]:
    yield from _failures(targets)
    yield from _divergences(result, pairs)
    yield from _suspects(result)
    yield from _causes(pairs)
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
        yield "first divergence", [*_detail(pair, first), *_caveat(pair, first)]
        yield "arithmetic", pair.working
        if result.isolate:
            yield from (("also, in isolation", [*_detail(pair, layer)]) for layer in later)


def _detail(pair: Pair, layer: LayerComparison) -> Iterator[str]:
    first = layer.first
    assert first
    yield place(first)
    yield f"{pair.a} {first.a}, {pair.b} {first.b}"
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
        overall = (
            "" if one else f" here, and differs on {count(pair.classes_changed, 'input')} in all"
        )
        yield f"the class {here}{overall}"


def _caveat(pair: Pair, first: LayerComparison) -> Iterator[str]:
    hidden = {gap.layer for gap in pair.not_compared if gap.reason in ("missing", "unselected")}
    before = [each.layer for each in pair.layers[: pair.layers.index(first)]]
    unseen = list(takewhile(hidden.__contains__, reversed(before)))
    if unseen:
        last = (
            f"{before[-len(unseen) - 1]}, which agrees," if unseen != before[::-1] else "the input"
        )
        yield f"it begins somewhere between {last} and {first.layer}"
        yield f"not seen in between: {count(len(unseen), 'layer')}; dump some to narrow it down"
    if earlier := [name for name in before if name in hidden and name not in unseen]:
        yield f"it may begin earlier, in {series(earlier)}, not compared in full"


def _suspects(result: Result) -> Iterator[Section]:
    for target in result.targets:
        if target.blame:
            part, untested = target.blame.part, target.blame.untested
            lines = [f"{target.name}: {', or else '.join([part, *untested.values()])}"]
            if untested:
                lines.append(f"it builds on {series(untested)}, which this run did not clear")
            yield "suspect", lines
    if result.verdict == "diverged" and not result.judged:
        yield "suspect", ["unknown: naming a suspect or a cause needs a model"]
    elif result.verdict == "diverged" and not result.suspects:
        yield "suspect", ["none: each target matches the reference under its own arithmetic"]
    if warning := shared_fault(result):
        yield "beware", [warning]


def shared_fault(result: Result) -> str | None:
    """A sentence if the targets agree with one another, but not with the reference."""
    strayed = [
        f"{t.name} (in {t.leaves_reference_at})" for t in result.targets if t.leaves_reference_at
    ]
    if strayed and not result.suspects:
        return f"{series(strayed)} differ from ref, which is not among the targets"
    return None


def _smallest_cases(pairs: Sequence[Pair]) -> Iterator[Section]:
    for shrunk in dict.fromkeys(pair.shrunk for pair in pairs if pair.shrunk):
        replay = [f"firstbyte replay {shlex.quote(shrunk.path)}"] if shrunk.path else []
        yield "smallest case", [shrunk.summary, *replay]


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


def _causes(pairs: Sequence[Pair]) -> Iterator[Section]:
    groups: dict[tuple[str, str | None], dict[Cause, None]] = {}
    for cause in (cause for pair in pairs for cause in pair.causes):
        groups.setdefault((cause.target, cause.layer), {})[cause] = None
    for (target, layer), causes in groups.items():
        first, *others = causes
        proof = ""
        if first.bytes_reproduced:
            whole = (
                "every class"
                if layer == CLASS
                else f"all {count(first.bytes_reproduced, 'byte')} of {layer}"
            )
            proof = f" ({'each ' * bool(others)}reproduces {whole})"
        if others:
            lines = [f"{target} does one of these, which the evidence cannot tell apart{proof}:"]
            lines += [f"  {cause.finding}" for cause in causes]
        else:
            lines = [f"{target}{' ' if first.bytes_reproduced else ': '}{first.finding}{proof}"]
        yield "cause", lines
        yield "to fix", list(dict.fromkeys(cause.fix for cause in causes if cause.fix))[:3]
    for pattern in dict.fromkeys(pair.pattern for pair in pairs if pair.pattern):
        yield "cause", [pattern]
