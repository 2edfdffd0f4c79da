"""What was recorded for one input. Nothing is read until it is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from .. import codes
from ..codes import Contents, Format


@dataclass(frozen=True)
class Entry:
    """A file, or an array or tap within one."""

    name: str
    """As the dump spells it."""
    where: str
    load: Callable[[], Contents]
    outside: bool = False
    """Whether it lies outside the dump, so that the dump's map says nothing of it."""

    @cached_property
    def contents(self) -> Contents:
        return self.load()

    @classmethod
    def of_file(cls, path: Path, format: Format | None = None) -> Self:
        return cls(path.stem, str(path), partial(codes.load, path, format))

    @classmethod
    def of_contents(cls, name: str, where: str, contents: Contents) -> Self:
        return cls(name, where, lambda: contents)


@dataclass(frozen=True)
class Case:
    name: str
    entries: Callable[[], Sequence[Entry]]
    folder: Path | None = None
    number: int | None = None
    """Its place among the inputs, if the dump counts its cases rather than naming them."""

    @classmethod
    def numbered(cls, number: int, entries: Sequence[Entry]) -> Self:
        return cls(f"img_{number:03}", lambda: entries, number=number)

    @classmethod
    def labelled(cls, label: str, entries: Sequence[Entry]) -> Self:
        """By its number, or by its name."""
        if label.isascii() and label.isdecimal() and len(label) < 10:
            return cls.numbered(int(label), entries)
        return cls(label, lambda: entries)
