"""What a file of codes holds, before it is known which tensor that is."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from ...errors import FirstbyteError
from ...model import Array

MAX_FILE_BYTES = 1 << 30
UNKNOWN = np.iinfo(np.int64).min
"""Stands for a simulator's x among numbers."""


@dataclass(frozen=True)
class Memory:
    """Words of bits, which have no sign of their own."""

    cells: Array
    """Bytes: a row for each word, lowest first."""
    bits: int
    """In a word."""
    plain: bool = False
    """Whether these are a binary file's bytes, which say nothing of how wide a value is."""
    unknown: Array | None = None
    """Like the cells, with a 1 for each bit that is x or z."""
    addresses: Array | None = None
    """Of each word, rising, unless they count from 0. So a far address costs no memory."""

    @classmethod
    def of_bytes(cls, data: bytes) -> Self:
        return cls(np.frombuffer(data, np.uint8)[:, None], 8, plain=True)

    @classmethod
    def of_array(cls, array: Array) -> Self:
        words = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1, 1)
        return cls(words.view(np.uint8), 8 * array.itemsize)

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, words: slice) -> Self:
        unknown, addresses = self.unknown, self.addresses
        return replace(
            self,
            cells=self.cells[words],
            unknown=None if unknown is None else unknown[words],
            addresses=None if addresses is None else addresses[words],
        )

    @property
    def word(self) -> int:
        """Bytes in a word."""
        return int(self.cells.shape[1])


Contents = Memory | Array
"""An array holds whole numbers. It is int64 if the file does not say how wide they are."""


def read_file(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    if path.stat().st_size > limit or not path.is_file():
        raise FirstbyteError(f"it is no regular file of at most {limit:,} bytes.")
    return path.read_bytes()


def whole_numbers(array: Array) -> Array:
    """Floats pass if they are whole, as numpy.savetxt and PyTorch leave codes."""
    if array.dtype.kind in "iu" and array.dtype.itemsize < 8:
        return array
    if array.dtype.kind not in "iufb":
        raise FirstbyteError(f"it holds {array.dtype}, not numbers.")
    with np.errstate(invalid="ignore"):
        whole = array.astype(np.int64)
        if (wrong := whole != array).any():
            raise FirstbyteError(
                f"it holds {array[wrong][0]}, which is no code. "
                "Dump the integers, before they are dequantized."
            )
    return whole
