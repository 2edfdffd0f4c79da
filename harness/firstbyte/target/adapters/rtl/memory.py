"""The firmware's address map: RAM, and the files that it starts with."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from ....errors import FirstbyteError, about

Address = Annotated[int, Meta(ge=0, lt=2**32)]
Size = Annotated[int, Meta(gt=0)]


class Span(NamedTuple):
    start: int
    end: int

    @classmethod
    def of(cls, address: int, size: int) -> "Span":
        if address + size > 2**32:
            raise FirstbyteError(f"{size:,} bytes at 0x{address:08X} do not fit in 32 bits.")
        return cls(address, address + size)

    def __str__(self) -> str:
        return f"0x{self.start:08X} to 0x{self.end - 1:08X}"


class Ram(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    address: Address
    size: Size | None = None
    file: Path | None = None

    def __post_init__(self) -> None:
        if not (self.size or self.file):
            raise FirstbyteError("RAM needs a `size` or a `file`.")

    def contents(self, file: Path) -> Span:
        with about(file):
            with file.open("rb") as stream:
                length = stream.seek(0, 2)
            if not length:
                raise FirstbyteError("it is empty.")
            if self.size and length > self.size:
                raise FirstbyteError(f"its {length:,} bytes do not fit in RAM of {self.size:,}.")
            return Span.of(self.address, length)


def memory_map(ram: Sequence[Ram], bus: Span | None, source: Span | None) -> dict[str, object]:
    """For board/memory.cpp. `source` is where the model's input goes."""
    files = [(each.file, each.contents(each.file)) for each in ram if each.file]
    filled = [
        *((str(file), span) for file, span in files),
        *([("the input", source)] if source else []),
    ]
    blank = [("RAM", Span.of(each.address, each.size)) for each in ram if each.size]
    devices = [("the bus", bus)] if bus else []
    # Files and the input may lie within RAM, but nothing else may overlap.
    pairs = [*combinations([*filled, *devices], 2), *((a, b) for a in blank for b in devices)]
    for (name, span), (other, theirs) in pairs:
        if span.start < theirs.end and theirs.start < span.end:
            raise FirstbyteError(f"{name} ({span}) overlaps {other} ({theirs}).")
    return {
        "RAM": [span for _, span in [*blank, *filled]],
        "BUS": [span for _, span in devices],
        "FILES": [(*span, file.absolute()) for file, span in files],
        "INPUT": source.start if source else 0,
    }
