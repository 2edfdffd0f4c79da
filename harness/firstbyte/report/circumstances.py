"""How a run went, in titled lines: what it left out, what it reached, and where it ran."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from ..compare.result import Accuracy, Boundary, Fuzzing, Gap, Pair, Result, TargetReport
from ..model import CLASS
from .words import Section, count, series, table

_WHY = {
    "missing": "{target} gave no {layers} for {inputs}",
    "stopped": "the run stopped before {inputs}",
    "unselected": "{layers}: not among the chosen layers",
    "unshown": "{layers}: {target} does not show {it}",
    "unsupported": "{layers}: {target} does not support {it}, so the reference stood in",
    "unisolated": "{layers} on {inputs}: {target} cannot run a layer alone, and had diverged",
    "unrequested": "{target} also holds {inputs}, not among the chosen inputs",
    "inputless": "{target} holds {inputs}, whose input file is missing or of the wrong length",
    "unpicked": "{target} picks no class",
}


def how_it_ran(
    result: Result, targets: Sequence[TargetReport], pairs: Sequence[Pair]
) -> Iterator[Section]:
    yield from caveats(result, targets, pairs)
    yield "boundaries", _boundaries(result.boundaries)
    yield from _fuzzing(result.fuzzing) if result.fuzzing else ()
    yield "accuracy", table([(t.name, *scores(t.accuracy)) for t in targets if t.accuracy])
    layers = len(pairs[0].layers) - 1
    yield "accelerator", [line for t in targets for line in hardware(t.name, t, layers)]
    yield "inputs", [inputs_from(result)]
    yield "ran on", _architectures(targets)


def caveats(
    result: Result, targets: Sequence[TargetReport], pairs: Sequence[Pair]
) -> Iterator[Section]:
    yield "not compared", _gaps(pairs)
    yield from (("damaged", target.damage.splitlines()) for target in targets if target.damage)
    yield "note", [*result.notes, *(f"{t.name}: {text}" for t in targets for text in t.remarks)]


def inputs_from(result: Result) -> str:
    return result.inputs_from + ("; shard {}/{}".format(*result.shard) if result.shard else "")


def _boundaries(boundaries: Sequence[Boundary]) -> list[str]:
    return table(
        [
            (
                each.layer,
                f"{each.steps_hit:,} of {count(each.steps, 'step')} in range",
                f"{each.steps_hit / each.steps:.0%}" if each.steps else "",
                f"{count(each.inputs, 'input')}, {'alone' if each.alone else 'in the whole model'}",
                f"on {series(each.targets)}",
            )
            for each in boundaries
        ]
    )


def _gaps(pairs: Sequence[Pair]) -> list[str]:
    """A line for each target and reason. A failure's own line has said enough."""
    groups: dict[tuple[str | None, str], dict[str, Gap]] = {}
    for gap in (gap for pair in pairs for gap in pair.not_compared if gap.reason != "failed"):
        reason: str = "unshown" if gap.target and gap.reason == "unselected" else gap.reason
        groups.setdefault((gap.target, reason), {})[gap.layer] = gap
    lines = []
    for (target, reason), gaps in groups.items():
        alike: dict[tuple[int, str], list[str]] = {}
        for gap in gaps.values():
            alike.setdefault((gap.inputs, gap.first_input), []).append(gap.layer)
        for (number, name), layers in alike.items():
            inputs = name if number == 1 else f"{name} and {count(number - 1, 'more input')}"
            words = {"layers": series(layers), "it": "them" if layers[1:] else "it"}
            why = "unpicked" if (reason, layers) == ("unsupported", [CLASS]) else reason
            lines.append(_WHY[why].format(target=target, inputs=inputs, **words))
    return lines


def scores(accuracy: Accuracy) -> tuple[str, str, str]:
    top5 = "" if accuracy.top5 is None else f"top-5 {accuracy.top5:.2%}"
    return f"top-1 {accuracy.top1:.2%}", top5, f"of {count(accuracy.inputs, 'input')}"


def _architectures(targets: Sequence[TargetReport]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for target in targets:
        if target.architecture:
            groups.setdefault(target.architecture, []).append(target.name)
    return [f"{architecture}: {series(names)}" for architecture, names in groups.items()]


def hardware(title: str, target: TargetReport, layers: int) -> Iterator[str]:
    """What ran on an accelerator, out of so many layers, and for how long."""
    if target.hardware_layers and not target.failure:
        rest = "; the rest in firmware" * (len(target.hardware_layers) < layers)
        yield f"{title}: {series(target.hardware_layers)}{rest}"
    if target.cycles and not target.failure:
        each = series(f"{layer} {cycles:,}" for layer, cycles in target.cycles.items())
        yield f"  {sum(target.cycles.values()):,} cycles an input: {each}"


def _fuzzing(tried: Fuzzing) -> list[Section]:
    operators = ", ".join(f"{name} {number:,}" for name, number in tried.operators.items())
    lines = [*wrap(operators, 80), *wrap(f"under {', '.join(tried.arithmetics)}", 80)]
    return [
        ("tried", lines),
        ("left out", [line for each in tried.left_out for line in wrap(each, 80)]),
    ]
