"""Who is to blame and why, and how far that can be known."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ..compare.result import Cause, Pair, Result
from ..model import CLASS
from .words import Section, count, series


def suspects(result: Result) -> Iterator[Section]:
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


def causes_by_place(pairs: Sequence[Pair]) -> dict[tuple[str, str | None], list[Cause]]:
    """By target and layer. Several in one place are alternatives."""
    groups: dict[tuple[str, str | None], list[Cause]] = {}
    for cause in dict.fromkeys(cause for pair in pairs for cause in pair.causes):
        groups.setdefault((cause.target, cause.layer), []).append(cause)
    return groups


def causes(pairs: Sequence[Pair]) -> Iterator[Section]:
    for (target, layer), named in causes_by_place(pairs).items():
        first, *others = named
        proof = ""
        if first.bytes_reproduced:
            whole = f"all {count(first.bytes_reproduced, 'byte')} of {layer}"
            whole = "every class" if layer == CLASS else whole
            proof = f" ({'each ' * bool(others)}reproduces {whole})"
        if others:
            lines = [f"{target} does one of these, which the evidence cannot tell apart{proof}:"]
            lines += [f"  {cause.finding}" for cause in named]
        else:
            lines = [f"{target}{' ' if first.bytes_reproduced else ': '}{first.finding}{proof}"]
        yield "cause", lines
        fixes: dict[str, str] = {}  # of those that begin alike, one is enough
        for fix in (cause.fix for cause in named if cause.fix):
            fixes.setdefault(fix.partition(". ")[0], fix)
        yield "to fix", list(fixes.values())[:3]
    for pair in {pair.pattern: pair for pair in pairs if pair.pattern}.values():
        yield "cause", list(_unexplained(pair))


def _unexplained(pair: Pair) -> Iterator[str]:
    yield pair.pattern or ""
    if pair.first and (before := unseen(pair)):
        alone = "the last layer" if pair.first.layer == pair.layers[-2].layer else pair.first.layer
        yield f"from {alone} alone, neither the layer at fault nor the cause can be known"
        yield f"{count(len(before), 'layer')} before it went unseen: dump some to narrow it down"


def _hidden(pair: Pair) -> dict[str, bool]:
    """For each layer before the first divergence, whether it ran unseen on some input."""
    gaps = {gap.layer for gap in pair.not_compared if gap.reason in ("missing", "unselected")}
    before = takewhile(lambda each: not each.first, pair.layers)
    return {each.layer: each.layer in gaps for each in before}


def unseen(pair: Pair) -> list[str]:
    """The hidden layers that lead up to the first divergence."""
    hidden = _hidden(pair)
    return list(takewhile(hidden.__getitem__, reversed(hidden)))


def where_it_begins(pair: Pair) -> Iterator[str]:
    hidden, between = _hidden(pair), unseen(pair)
    seen = [name for name in hidden if name not in between]
    if pair.first and between:
        last = f"{seen[-1]}, which agrees," if seen else "the input"
        yield f"it begins somewhere between {last} and {pair.first.layer}"
    if earlier := [name for name in seen if hidden[name]]:
        yield f"it may begin earlier, in {series(earlier)}, not compared in full"
