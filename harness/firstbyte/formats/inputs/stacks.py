"""Arrays in .npy, .npz and IDX files, of which only the rows asked for are read."""

import gzip
import math
import os
import re
import struct
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...errors import FirstbyteError, about, unknown
from ...model import Array, format_shape
from ..model_file import DAMAGE, MAX_BYTES, open_archive

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_IDX_NAME = re.compile(r"(idx\d?([-._]\w+)?|[-._]ubyte)(\.gz)?$", re.IGNORECASE)


Header = tuple[tuple[int, ...], bool, np.dtype[Any]]
"""The shape, whether it is in Fortran order, and the type."""


class Stack:
    """An array in a file. It stays open, since a compressed one is quick to read only onward."""

    def __init__(self, file: IO[bytes], read_header: Callable[[IO[bytes]], Header]) -> None:
        self._file = file
        weakref.finalize(self, self._file.close)
        self.shape, self._fortran, self.dtype = read_header(self._file)
        self._start = self._file.tell()
        if self.dtype.kind not in "iuf" or min(self.shape, default=0) < 0:
            raise ValueError(f"it holds {self.dtype} of shape {self.shape}")

    def values(self, start: int, stop: int) -> Array:
        """A range of the flattened array."""
        with _reading():
            if self._fortran:  # its rows are scattered
                whole = self._read(0, math.prod(self.shape)).reshape(self.shape, order="F")
                return whole.flat[start:stop]
            return self._read(start, stop)

    def _read(self, start: int, stop: int) -> Array:
        size = (stop - start) * self.dtype.itemsize
        if size > MAX_BYTES:
            raise FirstbyteError(f"reading it takes more than the limit of {MAX_BYTES:,} bytes.")
        self._file.seek(self._start + start * self.dtype.itemsize)
        data = self._file.read(size)
        if len(data) < size:
            raise EOFError("it is cut short")
        return np.frombuffer(data, self.dtype)


def split_member(source: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """Of "data.npz:x_test", the file and the array's name."""
    match = re.fullmatch(r"(.*\.npz):([^/]+)", os.fspath(source), re.IGNORECASE)
    return (Path(match[1]), match[2]) if match else (Path(source), None)


def holds_stacks(path: Path) -> bool:
    return path.suffix.lower() in (".npy", ".npz") or bool(_IDX_NAME.search(path.name))


def open_stacks(path: Path) -> dict[str, Stack]:
    """By name in an .npz, where arrays that are not of numbers are passed over."""
    suffix, stacks = path.suffix.lower(), {}
    with about(path), _reading():
        if suffix != ".npz":
            file: Any = gzip.open(path) if suffix == ".gz" else path.open("rb")  # noqa: SIM115
            return {"": Stack(file, _npy_header if suffix == ".npy" else _idx_header)}
        with open_archive(path) as archive:
            for name in archive.namelist():
                with suppress(ValueError):
                    stacks[name.removesuffix(".npy")] = Stack(archive.open(name), _npy_header)
    return stacks


def pick(
    path: Path, stacks: dict[str, Stack], member: str | None, fits: Callable[[Stack], bool]
) -> Stack:
    """The array that the user named, or else the only one that could be meant."""
    if member and member not in stacks:
        raise FirstbyteError(f"{path}: {unknown('array', member, stacks)}")
    names = [member] if member else [name for name in stacks if fits(stacks[name])] or list(stacks)
    if len(names) != 1:
        held = ", ".join(f"{name} ({format_shape(stack.shape)})" for name, stack in stacks.items())
        raise FirstbyteError(f"{path} holds {held or 'no numbers'}. Name one, as in {path}:NAME.")
    return stacks[names[0]]


def _npy_header(file: IO[bytes]) -> Header:
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)
    return np.lib.format.read_array_header_2_0(file)


def _idx_header(file: IO[bytes]) -> Header:
    zero, kind, rank = struct.unpack(">HBB", file.read(4))
    if zero or kind not in _IDX_TYPES:
        raise ValueError("it has no IDX header")
    return struct.unpack(f">{rank}I", file.read(4 * rank)), False, np.dtype(_IDX_TYPES[kind])


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, struct.error, gzip.BadGzipFile) as error:
        raise FirstbyteError(f"not a whole file of numbers ({error}).") from None
