"""A result as a few lines for the terminal."""

import math
import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile
from textwrap import wrap

from ..compare.result import Cause, Fuzzing, Gap, LayerComparison, Pair, Result, TargetReport
from ..model import CLASS
from .words import count, place, series, table, titled

Section = tuple[str, Sequence[str]]

_WHY = {
    "missing": "{target} gave no {layers} for {inputs}",
    "stopped": "the run stopped before {inputs}",
    "unselected": "{layers}: not among the chosen layers",
    "unsupported": "{layers}: {target} does not support it, so the reference stood in",
    "unisolated": "{layers} on {inputs}: {target} cannot run a layer alone, and had diverged",
    "unrequested": "{target} also holds {inputs}, not among the chosen inputs",
    "inputless": "{target} holds {inputs}, whose input file is missing or of the wrong length",
    "unpicked": "{target} picks no class",
}


def to_text(result: Result, pair: Pair | None = None) -> str:
    """The whole result, or only what bears on one pair."""
    pairs = [pair] if pair else result.pairs
    names = {name for each in pairs for name in (each.a, each.b)}
    targets = [target for target in result.targets if target.name in names]
    sections: list[Section] = [
        *_failures(targets),
        *_divergences(result, pairs),
        *_suspects(result),
        *(("cause", [f"{c.target}: {c.finding}"]) for c in _causes(pairs)),
        *_smallest_cases(pairs),
        *(("note", [f"{t.name}: {remark}"]) for t in targets for remark in t.remarks),
        ("pairs", _pairs(pairs) if len(pairs) > 1 and not result else []),
        ("not compared", _gaps(pairs)),
        *(("damaged", target.damage.splitlines()) for target in targets if target.damage),
    ]
    if pair is None:
        shard = "; shard {}/{}".format(*result.shard) if result.shard else ""
        sections += [("accuracy", _accuracies(targets)), ("accelerator", _hardware(targets))]
        sections += [("model", result.notes), ("inputs", [result.inputs_from + shard])]
    sections += _fuzzing(result.fuzzing) if result.fuzzing else []
    sections.append(("ran on", _architectures(targets)))
    return "\n".join([_headline(result, targets, pairs), "", *titled(sections)])


def _headline(result: Result, targets: Sequence[TargetReport], pairs: Sequence[Pair]) -> str:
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
    if among and len(among) == math.comb(len(names), 2):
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
    size = layer.bytes_compared // layer.inputs_compared
    yield (
        f"differing bytes: {first.bytes_differing:,} of {size:,} on this input, "
        f"{layer.bytes_differing:,} over {spread}"
    )
    if first.classes and pair.classes_changed is not None:
        a, b = first.classes
        here = f"stays {a}" if a == b else f"changes from {a} to {b}"
        yield f"the class {here} here, and differs on {count(pair.classes_changed, 'input')} in all"


def _caveat(pair: Pair, first: LayerComparison) -> Iterator[str]:
    hidden = {gap.layer for gap in pair.not_compared if gap.reason in ("missing", "unselected")}
    before = [each.layer for each in pair.layers[: pair.layers.index(first)]]
    unseen = list(takewhile(hidden.__contains__, reversed(before)))
    if unseen:
        last = (
            f"{before[-len(unseen) - 1]}, which agrees," if unseen != before[::-1] else "the input"
        )
        yield (
            f"it begins between {last} and {first.layer}: "
            f"{count(len(unseen), 'layer')} in between could not be compared in full"
        )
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


def _causes(pairs: Sequence[Pair]) -> list[Cause]:
    return list(dict.fromkeys(cause for pair in pairs for cause in pair.causes))


def _smallest_cases(pairs: Sequence[Pair]) -> Iterator[Section]:
    for shrunk in dict.fromkeys(pair.shrunk for pair in pairs if pair.shrunk):
        replay = [f"firstbyte replay {shlex.quote(shrunk.path)}"] if shrunk.path else []
        yield "smallest case", [shrunk.summary, *replay]


def _fuzzing(tried: Fuzzing) -> list[Section]:
    operators = ", ".join(f"{name} {number:,}" for name, number in tried.operators.items())
    lines = [*wrap(operators, 80), *wrap(f"under {', '.join(tried.arithmetics)}", 80)]
    return [("tried", lines), ("left out", tried.left_out)]


def shared_fault(result: Result) -> str | None:
    """A sentence if the targets agree with one another, but not with the reference."""
    strayed = [
        f"{t.name} (in {t.leaves_reference_at})" for t in result.targets if t.leaves_reference_at
    ]
    if strayed and not result.suspects:
        return f"{series(strayed)} differ from ref, which is not among the targets"
    return None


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


def _gaps(pairs: Sequence[Pair]) -> list[str]:
    """A line for each target and reason. A failure's own line has said enough."""
    groups: dict[tuple[str | None, str], dict[str, Gap]] = {}
    for gap in (gap for pair in pairs for gap in pair.not_compared if gap.reason != "failed"):
        groups.setdefault((gap.target, gap.reason), {})[gap.layer] = gap
    lines = []
    for (target, reason), gaps in groups.items():
        alike: dict[tuple[int, str], list[str]] = {}
        for gap in gaps.values():
            alike.setdefault((gap.inputs, gap.first_input), []).append(gap.layer)
        for (number, name), layers in alike.items():
            inputs = name if number == 1 else f"{name} and {count(number - 1, 'more input')}"
            lines.append(_WHY[reason].format(target=target, layers=series(layers), inputs=inputs))
    return lines


def _accuracies(targets: Sequence[TargetReport]) -> list[str]:
    return table(
        [
            (
                t.name,
                f"top-1 {a.top1:.2%}",
                "" if a.top5 is None else f"top-5 {a.top5:.2%}",
                f"of {count(a.inputs, 'input')}",
            )
            for t in targets
            if (a := t.accuracy)
        ]
    )


def _architectures(targets: Sequence[TargetReport]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for target in targets:
        if target.architecture:
            groups.setdefault(target.architecture, []).append(target.name)
    return [f"{architecture}: {series(names)}" for architecture, names in groups.items()]


def _hardware(targets: Sequence[TargetReport]) -> list[str]:
    lines = []
    for target in (each for each in targets if not each.failure):
        if target.hardware_layers:
            lines.append(f"{target.name}: {series(target.hardware_layers)}; the rest in firmware")
        if target.cycles:
            each = series(f"{layer} {cycles:,}" for layer, cycles in target.cycles.items())
            lines.append(f"  {sum(target.cycles.values()):,} cycles an input: {each}")
    return lines
