"""Naming suspects by the ladder: the lowest rung that differs from the reference, never a vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..target import Target
from .entrants import Entrant, rungs_below
from .result import Blame, LayerComparison


@dataclass(frozen=True)
class Record:
    """How a target fared against the reference under its own arithmetic."""

    layers: Sequence[LayerComparison]
    failed: bool

    @property
    def differing(self) -> list[int]:
        return [column for column, layer in enumerate(self.layers) if layer.first]


def blame(entrant: Entrant, records: Mapping[Entrant, Record], isolate: bool) -> Blame | None:
    """None if the target is sound, or if the rung below accounts for all that is wrong with it."""
    own = records[entrant]
    # Without isolation, whatever follows the first difference may only be its echo.
    columns: list[int | None] = [*(own.differing if isolate else own.differing[:1])]
    if own.failed:
        columns.append(None)

    guilty = {
        c: rungs for c in columns if (rungs := _untested(entrant, c, records, isolate)) is not None
    }
    if not guilty:
        return None
    layers = [own.layers[column].layer for column in guilty if column is not None]
    untested = {rung.name: rung.suspect for rungs in guilty.values() for rung in rungs}
    return Blame(entrant.target.suspect, layers, untested)


def _untested(
    entrant: Entrant, column: int | None, records: Mapping[Entrant, Record], isolate: bool
) -> list[Target] | None:
    """The rungs passed on the way down to one that is sound at a stage (None: at every stage).

    None if the way ends at a faulty rung instead.
    """
    passed: list[Target] = []
    for rung in rungs_below(entrant, records):
        for other, record in records.items():
            if (other.target.name, other.arithmetic) != (rung.name, entrant.arithmetic):
                continue
            if record.failed or any(
                column is None or c == column or (c < column and not isolate)
                for c in record.differing
            ):
                return None
            if column is None or (
                record.layers[column].inputs_compared
                >= records[entrant].layers[column].inputs_compared
            ):
                return passed
        passed.append(rung)
    return passed
