"""Where two targets differ, byte for byte."""

from collections.abc import Sequence

import numpy as np

from ..model import CLASS, Array, Model
from ..target.trace import stages
from .evidence import Evidence, Keeper
from .result import Divergence, LayerComparison
from .view import View


def differing_bytes(a: View, b: View) -> Array:
    """A table of counts, with a row an input and a column a stage."""
    both = a.shown & b.shown
    counts = np.zeros(both.shape, np.int64)
    for column in np.flatnonzero(both.any(axis=0)).tolist():
        x, y = _bytes(a.values[column]), _bytes(b.values[column])
        if not _same(x.ravel(), y.ravel()):
            counts[:, column] = np.count_nonzero(x != y, axis=1)
    counts[~both] = 0
    return counts


class Difference:
    """The running totals of one pair, and the first divergence in each stage."""

    def __init__(self, model: Model, isolate: bool) -> None:
        self._layers, self._stages = model.layers, stages(model)
        self._keeper = Keeper(len(self._stages), isolate)
        self._sizes = [*(layer.output.nbytes for layer in model.layers), 0]
        self._compared, self._inputs, self._bytes = np.zeros((3, len(self._stages)), np.int64)
        self._unequal, self._deviation, self._largest = np.zeros((3, len(self._stages)), np.int64)
        self._values = [*(layer.output.size for layer in model.layers), 1]
        self._firsts: dict[int, Divergence] = {}
        self.classes_changed: int | None = None

    def add(self, a: View, b: View, counts: Array, start: int, names: Sequence[str]) -> None:
        """Take in the chunk at `start`, as far as `names` goes, with its `differing_bytes`."""
        rows = slice(len(names))
        counts = counts[rows]
        self._compared += (a.shown & b.shown)[rows].sum(axis=0)
        self._inputs += np.count_nonzero(counts, axis=0)
        self._bytes += counts.sum(axis=0)
        self._keeper.add(a, b, counts, start)

        classified = (a.has_class & b.has_class)[rows]
        if classified.any():
            changed = np.count_nonzero(classified & (a.classes != b.classes)[rows])
            self.classes_changed = (self.classes_changed or 0) + int(changed)

        for column in np.flatnonzero(counts.any(axis=0)).tolist():
            differing = np.flatnonzero(counts[:, column])
            x, y = a.values[column][differing], b.values[column][differing]
            gaps = (np.maximum(x, y) - np.minimum(x, y)).view(f"u{x.itemsize}")
            self._unequal[column] += np.count_nonzero(gaps)
            self._deviation[column] += gaps.sum(dtype=np.int64)
            self._largest[column] = max(self._largest[column], gaps.max())
            if column not in self._firsts:
                row = int(differing[0])
                self._firsts[column] = self._locate(a, b, row, column, names[row], start)

    @property
    def evidence(self) -> dict[str, Evidence]:
        return {self._stages[column]: kept for column, kept in self._keeper.by_column().items()}

    @property
    def layers(self) -> list[LayerComparison]:
        values = np.maximum(self._compared * self._values, 1)
        return [
            LayerComparison(
                name,
                inputs_compared=int(self._compared[column]),
                inputs_differing=int(self._inputs[column]),
                bytes_compared=int(self._compared[column]) * self._sizes[column],
                bytes_differing=0 if name == CLASS else int(self._bytes[column]),
                exact_match=float(1 - self._unequal[column] / values[column]),
                mean_absolute_deviation=float(self._deviation[column] / values[column]),
                largest_deviation=int(self._largest[column]),
                first=self._firsts.get(column),
            )
            for column, name in enumerate(self._stages)
        ]

    def _locate(self, a: View, b: View, row: int, column: int, name: str, start: int) -> Divergence:
        x, y = a.values[column][row : row + 1], b.values[column][row : row + 1]
        offsets = np.flatnonzero(_bytes(x) != _bytes(y))
        element = int(offsets[0]) // x.itemsize
        known = a.has_class[row] and b.has_class[row]
        classes = (int(a.classes[row]), int(b.classes[row])) if known else None
        is_class = self._stages[column] == CLASS
        return Divergence(
            input=name,
            input_number=start + row,
            layer=self._stages[column],
            offset=0 if is_class else int(offsets[0]),
            index=() if is_class else tuple(map(int, np.unravel_index(element, x.shape[1:]))),
            a=int(x.flat[element]),
            b=int(y.flat[element]),
            bytes_differing=0 if is_class else len(offsets),
            classes=classes,
            class_changed=None if classes is None else classes[0] != classes[1],
            element=None if is_class else self._layers[column].element_name(element),
        )


def _same(x: Array, y: Array) -> bool:
    """Eight bytes at a time, since nearly all that is compared is equal."""
    whole = len(x) // 8 * 8
    words = x[:whole].view(np.uint64) == y[:whole].view(np.uint64)
    return bool(words.all()) and x[whole:].tobytes() == y[whole:].tobytes()


def _bytes(batch: Array) -> Array:
    return batch.reshape(len(batch), -1).view(np.uint8)
