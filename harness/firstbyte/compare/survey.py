"""What dumps tell of a network's outline, when there is no model."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import FirstbyteError
from ..formats import folders
from ..formats.codes import Memory
from ..formats.dumps import Dump, Entry
from ..formats.layout import stored_shape
from ..formats.outline import INPUT, Row
from ..model import CLASS, Array
from ..model.tensor import long_axes


class Survey:
    def __init__(self, dumps: Sequence[Dump], lone: str) -> None:
        """`lone` is the name for a file that stands alone."""
        dumps = sorted(dumps, key=lambda dump: not dump.ordered)
        self._sides: list[dict[str, Entry]] = [{} for _ in dumps]
        spelled: dict[str, str] = {}
        for side, dump in zip(self._sides, dumps, strict=True):
            for entry in (entry for case in dump.cases for entry in case.entries()):
                name = lone if dump.lone else INPUT if entry.outside else entry.name
                side.setdefault(name.lower(), entry)
                spelled.setdefault(name.lower(), name)
        written = [name for key, name in spelled.items() if key not in (INPUT, CLASS)]
        # An .npz in alphabetical order may only have been packed from a folder.
        told = any(dump.ordered for dump in dumps) and written != sorted(written)
        self.layers = written if told else sorted(written, key=folders.natural)
        self.ordered = told or _counted(self.layers)

    def holds(self, name: str) -> bool:
        return any(name.lower() in side for side in self._sides)

    def complete(self, row: Row) -> Row:
        if row.shape and row.bits:
            return row
        key = row.name.lower()
        entries = [side[key] for side in self._sides if key in side]
        marked = re.compile(re.escape(key) + "[.:]n?[hwc]{3}")  # a layout needs the true shape
        laid_out = any(marked.fullmatch(name) for side in self._sides for name in side)
        if not entries or (laid_out and not row.shape):
            raise _unclear(row, "no dump tells them")
        arrays = [e.contents for e in entries if not isinstance(e.contents, Memory)]
        memories = [e.contents for e in entries if isinstance(e.contents, Memory)]
        shape = row.shape or _shape(arrays, memories, row.bits or 8)
        if row.bits:
            return replace(row, shape=shape)
        bits, signed = _type(arrays, memories, math.prod(shape))
        # Twice as many bytes as numbers may be wider values, or a list that was cut short.
        untyped = any(m.plain for m in memories) and any(a.itemsize == 8 for a in arrays)
        if untyped and bits != 8 and not row.shape:
            raise _unclear(row, f"{entries[0].where} and {entries[1].where} differ in length")
        return Row(row.name, shape, bits, signed)


def _shape(arrays: Sequence[Array], memories: Sequence[Memory], bits: int) -> tuple[int, ...]:
    if arrays:
        shapes = sorted((array.shape or (1,) for array in arrays), key=len, reverse=True)
        # If one side is the other with its channels first, the other has the shape to report.
        shape = (
            shapes[-1]
            if long_axes(shapes[0])
            == long_axes(stored_shape(shapes[-1], "chw"))
            != long_axes(shapes[-1])
            else shapes[0]
        )
        return shape[1:] if shape[0] == 1 and len(shape) > 1 else shape
    counts = [len(memory) for memory in memories if not memory.plain and memory.bits <= 32]
    return (max(counts, default=max(1, memories[0].cells.size // math.ceil(bits / 8))),)


def _type(arrays: Sequence[Array], memories: Sequence[Memory], count: int) -> tuple[int, bool]:
    """Never narrower than two lists of numbers, or 200 and −56 would pass as equal."""
    dtype = np.result_type(*arrays) if arrays else np.dtype(np.int64)
    if dtype.itemsize < 8 or not memories:
        return min(32, 8 * dtype.itemsize), dtype.kind == "i"
    bits = min(m.bits if len(m) == count else 8 * m.cells.size // count for m in memories)
    return max(8, min(32, bits)), True


def _counted(names: Sequence[str]) -> bool:
    """Whether the names give an order, as layer1 and layer2 do, or 01_conv and 02_pool."""
    stems = {re.sub("[0-9]+", "#", name, count=1) for name in names}
    prefixes = {found[1] for name in names if (found := re.match(r"([0-9]+)[_.-]", name))}
    return (len(stems) == 1 and stems != {"#"}) or len(prefixes) == len(names)


def _unclear(row: Row, why: str) -> FirstbyteError:
    return FirstbyteError(
        f"The shape and type of {row.name} are unknown: {why}.\n"
        f"Give them with --layers, as in {row.name}:14x14x64:int8."
    )
