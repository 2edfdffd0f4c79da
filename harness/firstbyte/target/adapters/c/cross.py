"""Cross toolchains: Debian's compilers with picolibc under QEMU, or the user's own."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ....errors import FirstbyteError, unknown
from ...tools import Tool
from .toolchain import Toolchain

Words = list[str] | str
"""Arguments, as a list or as a shell would split them."""

PRESETS: dict[str, Toolchain] = {}


def words(arguments: Words) -> list[str]:
    try:
        return shlex.split(arguments) if isinstance(arguments, str) else arguments
    except ValueError as error:
        raise FirstbyteError(f"{arguments!r}: {error}.") from None


class Cross(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    preset: str | None = None

    def toolchain(self, folder: Path) -> Toolchain:
        raise unknown("preset", self.preset, PRESETS)
