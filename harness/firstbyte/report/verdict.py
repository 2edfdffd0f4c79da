"""The outcome in a sentence."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from ..compare.matrix import Cell, Matrix
from ..compare.result import Pair, Result, TargetReport
from ..model import CLASS
from .explanation import causes_by_place, unseen
from .words import count, series

STATUSES = "diverged", "failed", "incomplete", "missing", "equal"


def headline(result: Result, targets: Sequence[TargetReport], pairs: Sequence[Pair]) -> str:
    verdicts = {pair.verdict for pair in pairs}
    if len(pairs) == len(result.pairs):  # it may be incomplete although every pair is equal
        verdicts.add(result.verdict)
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
    return " ".join([*sentences, *agreement(result, targets, pairs)])


def agreement(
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


def verdict(result: Result) -> str:
    """With each suspect, its layer and its cause, as far as they are known."""
    clauses = [_accusation(result, target) for target in result.targets if target.blame]
    return "; ".join(clauses) + "." if clauses else headline(result, result.targets, result.pairs)


def _accusation(result: Result, target: TargetReport) -> str:
    layer = target.blame.layers[0] if target.blame and target.blame.layers else None
    groups = causes_by_place(result.pairs)
    causes = groups.get((target.name, layer)) or groups.get((target.name, None), [])
    what, why = "picks another class" if layer == CLASS else f"diverges at {layer}", ""
    if not layer and (failure := target.failure):
        what = failure.kind + (f" after {failure.last_layer}" if failure.last_layer else "")
        why = failure.detail.partition("\n")[0]
    if len(causes) == 1:
        why = "it " * bool(causes[0].bytes_reproduced) + causes[0].finding
    elif any(pair.first and pair.first.layer == layer and unseen(pair) for pair in result.pairs):
        what = f"diverges at or before {layer}"
    elif layer:
        why = f"{len(causes)} known faults would explain it" if causes else "the cause is unknown"
    return f"{target.name} {what}: {why}".rstrip(".: ")


def status(cell: Cell) -> str:
    return "missing" if cell.missing and cell.verdict == "incomplete" else cell.verdict


def summary(cell: Cell) -> str:
    if cell.result is None or status(cell) == "missing":
        return " ".join((cell.missing or "").split())
    return verdict(cell.result) + (f" Also, {cell.missing}." if cell.missing else "")


def tally(matrix: Matrix) -> str:
    counts, cells = Counter(map(status, matrix.cells)), count(len(matrix.cells), "cell")
    if matrix:
        return f"All equal, in {cells}."
    return f"Of {cells}: {series(f'{counts[each]:,} {each}' for each in STATUSES if counts[each])}."
