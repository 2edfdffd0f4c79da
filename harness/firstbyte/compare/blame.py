"""Naming suspects by the ladder: the lowest rung that differs from the reference, never a vote."""

from collections.abc import Iterable
from typing import Literal

from .result import Blame, Record

Standing = Literal["faulty", "sound", "untested"]

Fault = int | None
"""The column of a stage where a target differs, or None for its failure."""


def blame(own: Record, records: Iterable[Record], isolate: bool) -> Blame | None:
    """None if the target is sound, or if the rungs below account for all that is wrong with it."""
    peers = [record for record in records if record.arithmetic == own.arithmetic]

    def uncleared(fault: Fault) -> dict[str, str] | None:
        """The rungs above the nearest sound one. None if a faulty one comes first."""
        passed: dict[str, str] = {}
        for rung, part in own.below.items():
            variants = {_standing(peer, own, fault, isolate) for peer in peers if peer.rung == rung}
            if "faulty" in variants:
                return None
            if "sound" in variants:
                break
            passed[rung] = part
        return passed

    # Without isolation, whatever follows the first difference may only be its echo.
    faults: list[Fault] = [*(own.differing if isolate else own.differing[:1])]
    if own.failed:
        faults.append(None)
    guilty = {fault: rungs for fault in faults if (rungs := uncleared(fault)) is not None}
    if not guilty:
        return None
    layers = [own.layers[column].layer for column in guilty if column is not None]
    return Blame(own.part, layers, max(guilty.values(), key=len))


def _standing(lower: Record, upper: Record, fault: Fault, isolate: bool) -> Standing:
    """How a lower rung did at a higher one's fault."""
    if fault is None:
        return "faulty" if lower.failed or lower.differing else "sound"
    if fault in lower.differing:
        return "faulty"
    # Its own fault may begin anywhere after the last layer in which it was seen to be right.
    if not isolate and lower.differing:
        between = lower.layers[fault : lower.differing[0]]
        if not any(layer.inputs_compared for layer in between):
            return "faulty"
    compared, theirs = lower.layers[fault].inputs_compared, upper.layers[fault]
    if lower.failed and theirs.first:  # it ran every input up to its failure
        return "sound" if compared > theirs.first.input_number else "faulty"
    return "sound" if compared >= theirs.inputs_compared else "untested"
