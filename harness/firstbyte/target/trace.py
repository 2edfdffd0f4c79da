"""What a target produced for a batch."""

import math
import mmap
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..errors import FirstbyteError, unknown
from ..model import CLASS, Array, Model, format_shape
from ..model.tensor import long_axes

_WHOLE_BATCH = -1


def stages(model: Model) -> list[str]:
    """All that is compared, in order: each layer, then the class."""
    return [*(layer.name for layer in model.layers), CLASS]


class Trace:
    """Targets call the methods from `begin` to `note_damage`; the rest is the harness's.

    All of it lies in one block of memory. A worker shares that block with the harness, so
    progress can be watched, and whatever was recorded outlives a crash.
    """

    def __init__(self, model: Model, capacity: int, memory: mmap.mmap) -> None:
        arrays = [
            np.ndarray(shape, dtype, memory, offset)
            for shape, dtype, offset, _ in _layout(model, capacity)
        ]
        self._cursor, self._notes, self.declined = arrays[:3]
        self.done, self.cycles, self.offloaded = arrays[3:6]
        self.values = dict(zip(stages(model), arrays[6:], strict=True))
        self.heartbeat = self._cursor[1:]
        self._columns = {name: column for column, name in enumerate(self.values)}
        self._rows = slice(0, capacity)
        self._at: slice = self._rows

    @staticmethod
    def size(model: Model, capacity: int) -> int:
        *_, (_, _, _, end) = _layout(model, capacity)
        return end

    def begin(self, index: int) -> None:
        """Say that the records which follow are of one input, by its place in the batch."""
        row = range(self._rows.start, self._rows.stop)[index]
        self._at = slice(row, row + 1)
        self._cursor[0] = row

    def record(
        self, name: str, values: ArrayLike, *, offloaded: bool = False, cycles: int = 0
    ) -> None:
        """Copy a layer's codes, or "class": for the whole batch or, after `begin`, for one input.

        `offloaded` says that an accelerator did the work, and `cycles` how long one input took.
        """
        if name not in self.values:
            raise unknown("layer", name, self.values)
        slot, codes = self.values[name][self._at], np.asarray(values)
        if codes.dtype != slot.dtype or codes.shape != slot.shape:
            codes = _conform(name, codes, slot)
        slot[...] = codes
        cell = self._at, self._columns[name]
        if offloaded or cycles:
            self.offloaded[cell], self.cycles[cell] = offloaded, cycles
        self.done[cell] = True

    def pulse(self) -> None:
        """Say that a slow layer is still being worked on, so that it is not taken for a hang."""
        self.heartbeat += 1

    def decline(self, name: str) -> None:
        """Say that a layer is unsupported: for the whole batch or, after `begin`, for one input."""
        self.declined[self._at, self._columns[name]] = True

    def remark(self, sentence: str) -> None:
        """Have the result say something about how the target ran."""
        if sentence not in self.remarks:
            self._notes[1] = "\n".join([*self.remarks, sentence])

    def note_damage(self, message: str) -> None:
        """Say why something cannot be recorded, and carry on.

        The first such message becomes the check's error, unless a divergence is found.
        """
        if not self.damage:
            self._notes[0] = message

    @property
    def damage(self) -> str:
        return str(self._notes[0])

    @property
    def remarks(self) -> list[str]:
        return str(self._notes[1]).splitlines()

    def reset(self) -> None:
        """Forget what an earlier run left in this memory."""
        self._notes[:] = ""
        self.clear(0, len(self.done))

    def clear(self, start: int, stop: int) -> None:
        """Make these rows the batch, with nothing recorded."""
        self._rows = self._at = slice(start, stop)
        self._cursor[0] = _WHOLE_BATCH
        for flags in self.done, self.declined, self.cycles, self.offloaded:
            flags[start:] = 0

    @property
    def current(self) -> int | None:
        """The row that was last begun."""
        row = int(self._cursor[0])
        return None if row == _WHOLE_BATCH else row

    @property
    def progress(self) -> tuple[int, ...]:
        """It changes whenever the target shows a sign of life."""
        return *self._cursor.tolist(), int(self.done.sum())

    def last_recorded(self, row: int) -> str | None:
        recorded = [name for name, done in zip(self.values, self.done[row], strict=True) if done]
        return recorded[-1] if recorded else None


def _layout(model: Model, capacity: int) -> Iterator[tuple[tuple[int, ...], str, int, int]]:
    """Each array's shape, type, start and end."""
    table = (capacity, len(model.layers) + 1)
    arrays: list[tuple[tuple[int, ...], str]] = [
        ((2,), "int64"),
        ((2,), "U2048"),
        (table, "bool"),
        (table, "bool"),
        (table, "int64"),
        (table, "bool"),
        *(((capacity, *layer.output.shape), layer.output.dtype) for layer in model.layers),
        ((capacity,), "int32"),
    ]
    start = 0
    for shape, dtype in arrays:
        end = start + math.prod(shape) * np.dtype(dtype).itemsize
        yield shape, dtype, start, end
        start = end + -end % 64


def _conform(name: str, codes: Array, slot: Array) -> Array:
    """Accept only what fits without loss: a silent cast or broadcast could turn wrong to right."""
    forms = slot.shape, (len(slot), slot[0].size)
    if long_axes(codes.shape) not in map(long_axes, forms):
        raise FirstbyteError(
            f"{name} was recorded as {format_shape(codes.shape) or 'one value'}, "
            f"but it is {format_shape(slot.shape)}, batch first and channels last."
        )
    if codes.dtype != slot.dtype:
        limits = np.iinfo(slot.dtype)
        if codes.dtype.kind not in "iu" or codes.min() < limits.min or codes.max() > limits.max:
            raise FirstbyteError(
                f"{name} was recorded as {codes.dtype} values that are not all {slot.dtype} codes."
            )
    return codes.reshape(slot.shape)
