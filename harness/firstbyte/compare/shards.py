"""Joining the shards of one check into the result that it would have had whole."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from statistics import fmean

from msgspec.structs import replace

from .blame import blame
from .result import Accuracy, Gap, LayerComparison, Pair, Result, TargetReport, worst


def identity(shard: Result) -> Hashable:
    """What the shards of one check have in common."""
    targets = [(t.name, t.arithmetic, *t.tools, *t.flags) for t in shard.targets]
    layers = [(pair.a, pair.b, *(each.layer for each in pair.layers)) for pair in shard.pairs]
    settings = shard.model, shard.seed, shard.isolate, shard.inputs_from
    words = sorted((shard.command or "").split())
    return (shard.shard or ())[1:], *settings, *targets, *layers, *words


def joined(shards: Sequence[Result]) -> Result:
    """They must be in order, and have one `identity`."""
    whole = shards[0]
    for shard in shards[1:]:
        whole = _followed(whole, shard)
    whole = replace(whole, pairs=[_always_picking(pair, whole.inputs) for pair in whole.pairs])
    verdict = worst([pair.verdict for pair in whole.pairs] + [shard.verdict for shard in shards])
    records = [target.record for target in whole.targets if target.record]
    accuse = verdict in ("diverged", "failed")
    targets = [
        replace(t, record=None, blame=blame(t.record, records, whole.isolate) if accuse else None)
        if t.record
        else t
        for t in whole.targets
    ]
    suspects = [target.name for target in targets if target.blame]
    pairs = [
        replace(pair, causes=[c for c in pair.causes if c.target in suspects or not suspects])
        for pair in whole.pairs
    ]
    return replace(
        whole, verdict=verdict, suspects=suspects, shard=None, targets=targets, pairs=pairs
    )


def _always_picking(pair: Pair, inputs: int) -> Pair:
    """A target that picks a class in one shard must do so in all."""
    gaps = [
        replace(gap, reason="missing") if gap.reason == "unpicked" and gap.inputs < inputs else gap
        for gap in pair.not_compared
    ]
    if pair.verdict != "equal" or gaps == pair.not_compared:
        return pair
    return replace(pair, verdict="incomplete", not_compared=gaps)


def _followed(early: Result, late: Result) -> Result:
    """In a whole run a target stops at its failure, so what it did in later shards is dropped."""
    failed = {target.name for target in early.targets if target.failure}
    return replace(
        early,
        notes=_union(early.notes, late.notes),
        inputs=early.inputs + late.inputs,
        inputs_run=early.inputs_run + late.inputs_run,
        targets=[
            a if a.failure else _target(a, b, early.inputs)
            for a, b in zip(early.targets, late.targets, strict=True)
        ],
        pairs=[
            _pair(a, _unrun(b, failed, late) if failed & {b.a, b.b} else b, early, late)
            for a, b in zip(early.pairs, late.pairs, strict=True)
        ],
        boundaries=early.boundaries or late.boundaries,
    )


def _unrun(pair: Pair, failed: Collection[str], shard: Result) -> Pair:
    where = "shard {}/{}".format(*shard.shard or ())
    gaps = [
        Gap(each.layer, name, "failed", shard.inputs, where)
        for name in (pair.a, pair.b)
        if name in failed
        for each in pair.layers
    ]
    layers = [LayerComparison(each.layer, 0, 0, 0, 0, 1.0, 0.0, 0, None) for each in pair.layers]
    return Pair(pair.a, pair.b, "failed", 0, 0, gaps, None, None, layers)


def _pair(a: Pair, b: Pair, early: Result, late: Result) -> Pair:
    layers = _layers(a.layers, b.layers, early.inputs)
    first = next((each.first for each in layers if each.first), None)
    # The diagnosis comes from the shard that holds the first divergence, or else the failure.
    telling = a if a.first == first and (first or a.verdict == "failed") else b
    if a.first and b.first and a.first.layer == b.first.layer:
        named = {(cause.id, cause.target) for cause in b.causes}
        causes = [c for c in a.causes if (c.id, c.target) in named or not c.bytes_reproduced]
        doubt = "unexplained: no one fault fits every shard" if a.causes and not causes else None
        telling = replace(a, causes=causes, pattern=a.pattern or doubt)
    changed = [each.classes_changed for each in (a, b) if each.classes_changed is not None]
    return replace(
        telling,
        verdict=worst([a.verdict, b.verdict]),
        bytes_compared=a.bytes_compared + b.bytes_compared,
        bytes_differing=a.bytes_differing + b.bytes_differing,
        not_compared=_gaps(a.not_compared, b.not_compared, late.inputs),
        first=first,
        classes_changed=sum(changed) if changed else None,
        layers=layers,
    )


def _layers(
    early: Iterable[LayerComparison], late: Iterable[LayerComparison], start: int
) -> list[LayerComparison]:
    def both(a: LayerComparison, b: LayerComparison) -> LayerComparison:
        weights = (a.inputs_compared, b.inputs_compared) if b.inputs_compared else (1, 0)
        deviations = a.mean_absolute_deviation, b.mean_absolute_deviation
        later = b.first and replace(b.first, input_number=start + b.first.input_number)
        return LayerComparison(
            a.layer,
            a.inputs_compared + b.inputs_compared,
            a.inputs_differing + b.inputs_differing,
            a.bytes_compared + b.bytes_compared,
            a.bytes_differing + b.bytes_differing,
            fmean((a.exact_match, b.exact_match), weights),
            fmean(deviations, weights),
            max(a.largest_deviation, b.largest_deviation),
            a.first or later,
        )

    return list(map(both, early, late))


def _gaps(early: Iterable[Gap], late: Iterable[Gap], added: int) -> list[Gap]:
    """To one shard, a dump's cases that belong to the others look unrequested."""
    gaps = {
        (gap.layer, gap.target, gap.reason): replace(gap, inputs=gap.inputs - added)
        if gap.reason == "unrequested"
        else gap
        for gap in early
    }
    for gap in (each for each in late if each.reason != "unrequested"):
        known = gaps.get(key := (gap.layer, gap.target, gap.reason))
        gaps[key] = replace(known, inputs=known.inputs + gap.inputs) if known else gap
    return [gap for gap in gaps.values() if gap.inputs > 0]


def _target(a: TargetReport, b: TargetReport, start: int) -> TargetReport:
    failure, record = b.failure, a.record
    if failure and failure.input_number is not None:
        failure = replace(failure, input_number=start + failure.input_number)
    if record and b.record:
        layers = _layers(record.layers, b.record.layers, start)
        record = replace(record, layers=layers, failed=b.record.failed)
    strayed = [record.layers[column].layer for column in record.differing] if record else []
    return replace(
        a,
        remarks=_union(a.remarks, b.remarks),
        hardware_layers=_union(a.hardware_layers, b.hardware_layers),
        leaves_reference_at=next(iter(strayed), None),
        failure=failure,
        accuracy=_accuracy(a.accuracy, b.accuracy),
        damage=a.damage or b.damage,
        record=record,
    )


def _accuracy(a: Accuracy | None, b: Accuracy | None) -> Accuracy | None:
    if not (a and b):
        return a or b
    weights = a.inputs, b.inputs
    top5 = None if a.top5 is None or b.top5 is None else fmean((a.top5, b.top5), weights)
    return Accuracy(sum(weights), fmean((a.top1, b.top1), weights), top5)


def _union(a: Iterable[str], b: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*a, *b]))
