"""Text cut into words and digits by numpy, so that megabytes take no Python for each value."""

import codecs
import re
from pathlib import Path

import numpy as np

from ...errors import FirstbyteError
from ...model import Array
from .contents import read_file

MAX_TEXT_BYTES = 1 << 28
X = 16
"""The digit that x and z stand for."""
COMMENT = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"

_DIGITS = np.full(256, X + 1, np.uint8)
_DIGITS[list(b"0123456789abcdefABCDEFxXzZ")] = [*range(16), *range(10, 16), *[X] * 4]


def read_text(path: Path) -> bytes:
    """In UTF-8 and with plain line ends. PowerShell's > writes UTF-16."""
    text = read_file(path, MAX_TEXT_BYTES)
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = text.decode("utf-16", "replace").encode()
    return text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def without(pattern: bytes, text: bytes) -> bytes:
    """Blank out what matches. Lines keep their numbers."""
    return re.sub(pattern, lambda found: b"\n" * found[0].count(b"\n") or b" ", text, flags=re.S)


class Tokens:
    """The runs of characters between white space."""

    def __init__(self, text: bytes, first_line: int = 1) -> None:
        self._text, self._first_line = b" " + text + b"   ", first_line
        self._characters = np.frombuffer(self._text, np.uint8)
        solid = self._characters > ord(" ")
        edges = np.flatnonzero(solid[1:] != solid[:-1]).astype(np.int32) + 1
        self._starts, self._ends = edges[0::2], edges[1::2]
        self.lengths = self._ends - self._starts
        if not len(edges):
            raise FirstbyteError("it holds no values.")

    def holds(self, characters: bytes, at: Array | int = 0) -> Array:
        """Mark the tokens that have one of these characters at this place."""
        table = np.zeros(256, bool)
        table[list(characters)] = True
        marks: Array = table[self._characters[self._starts + at]]
        return marks

    def digits(self, lengths: Array) -> Array:
        """The last `lengths` digits of each token: a row for each place, lowest first."""
        # One long word among many short ones would take memory out of all proportion.
        longest = min(1024, 32 * len(self._text) // len(lengths))
        self.refuse(lengths > longest, "is too long")
        digits = np.zeros((max(1, lengths.max()), len(lengths)), np.uint8)
        for place, row in enumerate(digits):
            row[:] = _DIGITS[self._characters.take(self._ends - 1 - place, mode="clip")]
            row *= place < lengths
        return digits

    def refuse(self, wrong: Array, why: str) -> None:
        if wrong.any():
            start, end = self._starts[wrong.argmax()], self._ends[wrong.argmax()]
            line = self._first_line + self._text.count(b"\n", 0, start)
            token = self._text[start:end][:24].decode(errors="replace")
            raise FirstbyteError(f"line {line:,}: {token!r} {why}.")


def evaluate(digits: Array, radix: Array | int) -> Array:
    values = np.zeros(digits.shape[1], np.int64)
    for row in digits[::-1]:
        values *= radix
        values += row
    return values
