"""Frames in files: one a line in hex, or each after its two-byte length."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...errors import FirstbyteError, about
from ...spi.protocol import hex_bytes
from .parser import read_bytes
from .source import error


def to_hex(frames: Iterable[bytes]) -> str:
    return "\n".join(map(hex_bytes, frames))


def to_binary(frames: Iterable[bytes]) -> bytes:
    return b"".join(len(frame).to_bytes(2) + frame for frame in frames)


def read_frames(path: Path) -> list[bytes]:
    """In either form. Only the binary one holds zeros, as the length of any short frame does."""
    with about(path):
        data = read_bytes(path)
        return list(_from_binary(data) if b"\0" in data else _from_hex(data))


def _from_binary(data: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        end = start + 2 + int.from_bytes(data[start : start + 2])
        if not start + 2 < end <= len(data):
            raise FirstbyteError(
                f"the frame at byte {start:,} is empty or cut short. "
                "Give netasm's binary output, or its hex as UTF-8 text."
            )
        yield data[start + 2 : end]
        start = end


def _from_hex(data: bytes) -> Iterator[bytes]:
    for number, line in enumerate(data.decode("utf-8-sig", "replace").splitlines(), 1):
        try:
            frame = bytes.fromhex(re.sub(r"(?i);.*|\b0x|[,\s]", " ", line))
        except ValueError:
            raise error(number, f"expected a frame's bytes in hex, not {line[:40]!r}") from None
        if frame:
            yield frame
