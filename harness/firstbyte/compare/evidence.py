"""The bytes behind a pair's divergence, kept within a bound, for diagnosis."""

from dataclasses import dataclass, field

import numpy as np

from ..model import Array
from .view import View

MOST_INPUTS, MOST_BYTES, MOST_LAYERS = 256, 8 << 20, 8


@dataclass(frozen=True)
class Evidence:
    """Of one layer, or the class. Inputs go by their number in the run."""

    differing: dict[int, tuple[Array, Array]] = field(default_factory=dict)
    """Both targets' codes, on the earliest inputs where they differ."""
    agreeing: list[int] = field(default_factory=list)
    """Those of the run's first inputs on which the layer was compared, and equal."""

    def swapped(self) -> "Evidence":
        return Evidence(
            {number: (b, a) for number, (a, b) in self.differing.items()}, self.agreeing
        )


class Keeper:
    """It keeps the earliest layer that differs or, if layers are isolated, the earliest few."""

    def __init__(self, stages: int, isolate: bool) -> None:
        self._layers = MOST_LAYERS if isolate else 1
        self._agreeing = np.zeros((MOST_INPUTS, stages), bool)
        self._differing: dict[int, dict[int, tuple[Array, Array]]] = {}

    def add(self, a: View, b: View, counts: Array, start: int) -> None:
        early = self._agreeing[start : start + len(counts)]
        early[:] = (a.shown & b.shown)[: len(early)] & (counts[: len(early)] == 0)

        columns = sorted({*self._differing, *np.flatnonzero(counts.any(axis=0)).tolist()})
        earliest = columns[: self._layers]
        self._differing = {column: self._differing.get(column, {}) for column in earliest}
        for column, kept in self._differing.items():
            x, y = a.values[column], b.values[column]
            room = min(MOST_INPUTS, max(1, MOST_BYTES // (2 * x[0].nbytes))) - len(kept)
            for row in np.flatnonzero(counts[:, column])[:room].tolist():
                kept[start + row] = np.array(x[row]), np.array(y[row])

    def by_column(self) -> dict[int, Evidence]:
        return {
            column: Evidence(kept, np.flatnonzero(self._agreeing[:, column]).tolist())
            for column, kept in self._differing.items()
        }
