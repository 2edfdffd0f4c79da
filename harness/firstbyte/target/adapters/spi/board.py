"""A real engine, behind the user's Python function."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ....errors import FirstbyteError, about, users_code
from ....formats import scripts
from .link import Link, Wiring


@dataclass(frozen=True)
class Board(Wiring, Link):
    script: Path
    function: str
    """It takes a frame's MOSI bytes, and returns its MISO bytes."""
    reset: str | None = None

    @property
    def resets(self) -> bool:
        return self.reset is not None

    def tools(self) -> list[str]:
        with about(self.script):
            self.script.stat()
        return []

    def open(self, seed: int) -> Link:
        if self.reset:
            self._call(self.reset)
        return self

    def transfer(self, mosi: bytes, stray_bits: int = 0) -> bytes:
        returned = self._call(self.function, mosi) if mosi else b""
        try:
            miso = bytes(iter(returned))
        except (TypeError, ValueError):
            miso = None
        if miso is None or len(miso) != len(mosi):
            raise FirstbyteError(
                f"{self.script}: {self.function}() was given {len(mosi)} bytes and must return as "
                f"many, one for each, but it returned {returned!r:.60}."
            )
        return miso

    def _call(self, name: str, *arguments: bytes) -> Any:
        find = _functions(self.script)
        with about(self.script), users_code():
            return find(name)(*arguments)


@cache
def _functions(script: Path) -> Callable[[str], Callable[..., Any]]:
    """Run once, so that the device is opened once."""
    with scripts.running(script) as find:
        return find
