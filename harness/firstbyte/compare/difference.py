"""Where two targets differ, byte for byte."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model import CLASS, Array, Layer, Model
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
    """The running totals of one pair, stage by stage."""

    def __init__(self, model: Model, isolate: bool) -> None:
        self._stages = [*map(_Stage, model.layers), _Stage(None)]
        self._compared = np.zeros(len(self._stages), np.int64)
        self._keeper = Keeper(len(self._stages), isolate)
        self.classes_changed: int | None = None

    def add(self, a: View, b: View, counts: Array, start: int, names: Sequence[str]) -> None:
        """Take in the chunk at `start`, as far as `names` goes, with its `differing_bytes`."""
        rows = slice(len(names))
        counts = counts[rows]
        self._compared += (a.shown & b.shown)[rows].sum(axis=0)
        self._keeper.add(a, b, counts, start)

        classified = (a.has_class & b.has_class)[rows]
        if classified.any():
            changed = np.count_nonzero(classified & (a.classes != b.classes)[rows])
            self.classes_changed = (self.classes_changed or 0) + int(changed)

        for column in np.flatnonzero(counts.any(axis=0)).tolist():
            stage, differing = self._stages[column], np.flatnonzero(counts[:, column])
            x, y = a.values[column][differing], b.values[column][differing]
            stage.add(x, y, int(counts[:, column].sum()))
            if stage.first is None:
                row = int(differing[0])
                classes = (int(a.classes[row]), int(b.classes[row])) if classified[row] else None
                stage.first = stage.locate(x[:1], y[:1], names[row], start + row, classes)

    @property
    def evidence(self) -> dict[str, Evidence]:
        kept = self._keeper.by_column()
        return {self._stages[column].name: evidence for column, evidence in kept.items()}

    @property
    def layers(self) -> list[LayerComparison]:
        return list(map(_Stage.summary, self._stages, self._compared.tolist()))


@dataclass
class _Stage:
    """What differs in one layer or, with no layer, in the class, which counts for no bytes."""

    layer: Layer | None
    inputs: int = 0
    bytes: int = 0
    values: int = 0
    total_deviation: int = 0
    largest_deviation: int = 0
    first: Divergence | None = None

    @property
    def name(self) -> str:
        return self.layer.name if self.layer else CLASS

    def add(self, x: Array, y: Array, differing_bytes: int) -> None:
        """Take in both targets' codes, on inputs where they differ."""
        deviations = (np.maximum(x, y) - np.minimum(x, y)).view(f"u{x.itemsize}")
        self.inputs += len(x)
        self.bytes += differing_bytes if self.layer else 0
        self.values += int(np.count_nonzero(deviations))
        self.total_deviation += int(deviations.sum(dtype=np.int64))
        self.largest_deviation = max(self.largest_deviation, int(deviations.max()))

    def locate(
        self, x: Array, y: Array, name: str, number: int, classes: tuple[int, int] | None
    ) -> Divergence:
        """In a batch of the one input that has this name and number."""
        offsets = np.flatnonzero(_bytes(x) != _bytes(y))
        offset = int(offsets[0]) if self.layer else 0
        element = offset // x.itemsize
        return Divergence(
            input=name,
            input_number=number,
            layer=self.name,
            offset=offset,
            index=tuple(map(int, np.unravel_index(element, x.shape)[1:])),
            a=int(x.flat[element]),
            b=int(y.flat[element]),
            bytes_differing=len(offsets) if self.layer else 0,
            classes=classes,
            class_changed=classes[0] != classes[1] if classes else None,
            element=self.layer.element_name(element) if self.layer else None,
        )

    def summary(self, inputs_compared: int) -> LayerComparison:
        size, nbytes = (self.layer.output.size, self.layer.output.nbytes) if self.layer else (1, 0)
        values_compared = max(inputs_compared * size, 1)
        return LayerComparison(
            layer=self.name,
            inputs_compared=inputs_compared,
            inputs_differing=self.inputs,
            bytes_compared=inputs_compared * nbytes,
            bytes_differing=self.bytes,
            exact_match=1 - self.values / values_compared,
            mean_absolute_deviation=self.total_deviation / values_compared,
            largest_deviation=self.largest_deviation,
            first=self.first,
        )


def _same(x: Array, y: Array) -> bool:
    """Eight bytes at a time, since nearly all that is compared is equal."""
    whole = len(x) // 8 * 8
    words = x[:whole].view(np.uint64) == y[:whole].view(np.uint64)
    return bool(words.all()) and x[whole:].tobytes() == y[whole:].tobytes()


def _bytes(batch: Array) -> Array:
    return batch.reshape(len(batch), -1).view(np.uint8)
