"""Naming suspects by the ladder: the lowest rung that differs from the reference, never a vote."""

from collections.abc import Iterable
from typing import Literal

from .result import Blame, Record


def blame(own: Record, records: Iterable[Record], isolate: bool) -> Blame | None:
    """None if the target is sound, or if the rungs below account for all that is wrong with it."""
    peers = {record.rung: record for record in records if record.arithmetic == own.arithmetic}

    # Without isolation, whatever follows the first difference may only be its echo.
    faults: list[int | None] = [*(own.differing if isolate else own.differing[:1])]
    if own.failed:
        faults.append(None)

    def uncleared(fault: int | None) -> dict[str, str] | None:
        """The rungs above the nearest sound one. None if a faulty one comes first."""
        passed: dict[str, str] = {}
        for rung, part in own.below.items():
            record = peers.get(rung)
            finding = _finding(record, own, fault, isolate) if record else "untested"
            if finding != "untested":
                return passed if finding == "sound" else None
            passed[rung] = part
        return passed

    guilty = {fault: rungs for fault in faults if (rungs := uncleared(fault)) is not None}
    if not guilty:
        return None
    layers = [own.layers[column].layer for column in guilty if column is not None]
    return Blame(own.part, layers, max(guilty.values(), key=len))


def _finding(
    lower: Record, upper: Record, column: int | None, isolate: bool
) -> Literal["sound", "faulty", "untested"]:
    """How a lower rung did at the stage where a higher one differs (None: where it failed)."""
    if column is None:
        return "faulty" if lower.failed or lower.differing else "sound"
    if any(each == column or (each < column and not isolate) for each in lower.differing):
        return "faulty"
    compared, theirs = lower.layers[column].inputs_compared, upper.layers[column]
    if lower.failed and theirs.first:  # it ran every input up to its failure
        return "sound" if compared > theirs.first.input_number else "faulty"
    return "sound" if compared >= theirs.inputs_compared else "untested"
