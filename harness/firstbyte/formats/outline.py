"""A network's outline: its layers in order, with shapes and integer types, and nothing else."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import FirstbyteError, about
from ..model import Model, Tensor
from ..model.layers import Opaque
from .codes.tokens import read_text

INPUT = "input"
OutlineSource = str | os.PathLike[str] | Sequence[str]


@dataclass(frozen=True)
class Row:
    """A layer, or the input. What is None has yet to be inferred."""

    name: str
    shape: tuple[int, ...] | None = None
    bits: int | None = None
    signed: bool = True

    @property
    def tensor(self) -> Tensor:
        assert self.shape
        assert self.bits
        room = 8 if self.bits <= 8 else 16 if self.bits <= 16 else 32
        dtype = f"{'int' if self.signed or room == 32 else 'uint'}{room}"
        return Tensor(self.name, self.shape, dtype, 1.0, 0)


def read(source: OutlineSource) -> list[Row]:
    """From "conv1:28x28x32:int12,...", a list of such rows, or a file with one on each line."""
    if isinstance(source, os.PathLike) or (isinstance(source, str) and os.path.isfile(source)):  # noqa: PTH113 (a long list is no error)
        with about(source):
            lines = read_text(Path(source)).decode(errors="replace").splitlines()
            return _rows([line.partition("#")[0] for line in lines])
    return _rows(source.split(",") if isinstance(source, str) else source)


def model(name: str, rows: Sequence[Row]) -> Model:
    """Without a row for the input, it has a stand-in of one byte."""
    given = next((row for row in rows if row.name == INPUT), Row(INPUT, (1,), 8))
    layers = tuple(Opaque((given.tensor,), row.tensor) for row in rows if row is not given)
    if not layers:
        raise FirstbyteError("There is no layer to compare.")
    return Model(name, (given.tensor,), layers, (layers[-1].name,), "tflm")


def _rows(lines: Sequence[str]) -> list[Row]:
    fields = (re.findall(r"[^\s,;:()\[\]\"']+", line) for line in lines)
    return [_row(*each) for each in fields if each and "shape" not in map(str.lower, each[1:])]


def _row(name: str, *fields: str) -> Row:
    shape: list[int] = []
    bits, signed = None, True
    for field in map(str.lower, fields):
        if re.fullmatch(r"[0-9]{1,9}([x×][0-9]{1,9})*", field):
            shape += map(int, re.split("[x×]", field))
        elif (found := re.fullmatch(r"(u?)int([0-9]{1,2})", field)) and 1 <= int(found[2]) <= 32:
            bits, signed = int(found[2]), not found[1]
        else:
            raise FirstbyteError(
                f"{name}: {field!r} is neither a shape, such as 14x14x64, nor a type of up to "
                "32 bits, such as int8 or uint12."
            )
    return Row(INPUT if name.lower() == INPUT else name, tuple(shape) or None, bits, signed)
