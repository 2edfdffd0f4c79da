"""How often one target picks the labelled class."""

import numpy as np

from ..model import Array
from .result import Accuracy
from .view import View


class Score:
    def __init__(self) -> None:
        self._inputs = self._top1 = self._ranked = self._top5 = 0

    def add(self, seen: View, labels: Array) -> None:
        """Take in as many of a chunk's inputs as there are labels."""
        count = len(labels)
        known = seen.has_class[:count]
        self._inputs += int(known.sum())
        self._top1 += int((known & (seen.classes[:count] == labels)).sum())

        # Equal logits rank in index order, as the class is the first maximum.
        logits = seen.logits[:count].reshape(count, -1).astype(np.int64)
        best = np.argsort(-logits, axis=1, kind="stable")[:, :5]
        ranked = known & seen.has_logits[:count]
        self._ranked += int(ranked.sum())
        self._top5 += int((ranked & (best == labels[:, None]).any(axis=1)).sum())

    @property
    def accuracy(self) -> Accuracy | None:
        if not self._inputs:
            return None
        top5 = self._top5 / self._inputs if self._ranked == self._inputs else None
        return Accuracy(self._inputs, self._top1 / self._inputs, top5)
