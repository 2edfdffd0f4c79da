"""FB_TAP lines, among whatever else a UART carried.

    FB_TAP <case> <tap> <offset>/<size> <hex> <CRC-32 of the line so far>

Each line stands alone, so one that is lost or damaged leaves a hole and never a wrong byte.
"""

import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import FirstbyteError, about
from ..codes import Memory
from ..codes.tokens import read_text
from .case import Case, Entry

_LINE = re.compile(
    rb"(FB_TAP ([!-~\x80-\xff]{1,255}) ([!-~]{1,80}) ([0-9]{1,10})/([0-9]{1,10})"
    rb" ([0-9a-fA-F]*+))(?: ([0-9a-fA-F]{8}))?"
)


@dataclass
class _Tap:
    where: str
    size: int
    pieces: dict[int, tuple[bytes, int]] = field(default_factory=dict)
    """By offset: the bytes, and their line."""
    clash: int | None = None

    def add(self, offset: int, size: int, data: bytes, line: int) -> None:
        if self.pieces.setdefault(offset, (data, line))[0] != data or size != self.size:
            self.clash = self.clash or line

    def join(self) -> Memory:
        if self.clash:
            raise FirstbyteError(
                f"{self.where} is printed again at line {self.clash:,}, with other bytes.\n"
                "Call FB_CASE(n) before each input, and keep one run in a log."
            )
        pieces, end, line = sorted(self.pieces.items()), 0, 0
        for offset, (data, at) in [*pieces, (self.size, (b"", 0))]:
            if offset != end:
                near = f"after line {line:,}" if line else f"before line {at:,}"
                raise FirstbyteError(
                    f"{self.where} lacks bytes {end:,} to {offset - 1:,}: a line {near} is lost "
                    "or damaged.\nCapture it again, more slowly or with nothing else printing."
                    if offset > end
                    else f"{self.where} has lines that overlap, {near}."
                )
            end, line = offset + len(data), at
        return Memory.of_bytes(b"".join(data for _, (data, _) in pieces))


def is_log(path: Path) -> bool:
    with about(path):
        return _LINE.search(read_text(path)) is not None


def read(path: Path) -> tuple[list[Case], str | None]:
    """The cases, and a message if some tap has no line but damaged ones."""
    with about(path):
        text = read_text(path)
    cases: defaultdict[str, dict[str, _Tap]] = defaultdict(dict)
    damaged: dict[tuple[str, str], int] = {}
    line, position = 1, 0
    for found in _LINE.finditer(text):
        line, position = line + text.count(b"\n", position, found.start()), found.start()
        whole, label, tap, offset, size, digits, check = found.groups()
        case, name = label.decode(errors="replace"), tap.decode()
        if not check or int(check, 16) != zlib.crc32(whole) or len(digits) % 2:
            damaged.setdefault((case, name), line)
            continue
        if name not in cases[case]:
            cases[case][name] = _Tap(f"{path} (case {case}, {name})", int(size))
        cases[case][name].add(int(offset), int(size), bytes.fromhex(digits.decode()), line)

    lost = (
        f"{path}: line {line:,} (case {case}, {name}) is cut short or fails its checksum."
        for (case, name), line in damaged.items()
        if name not in cases.get(case, ())
    )
    damage = next(lost, None)
    if not cases:
        raise FirstbyteError(damage or f"{path} holds no FB_TAP line.")
    return [
        Case.labelled(case, [Entry(name, tap.where, tap.join) for name, tap in taps.items()])
        for case, taps in cases.items()
    ], damage
