"""The `cross` setting: a preset, a change to one, or the user's own compiler and emulator."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec

from ....errors import FirstbyteError, unknown
from ...tools import Tool
from .presets import PRESETS
from .toolchain import Toolchain

Words = list[str] | str
"""Arguments, as a list or as a shell would split them."""


def words(arguments: Words) -> list[str]:
    try:
        return shlex.split(arguments) if isinstance(arguments, str) else arguments
    except ValueError as error:
        raise FirstbyteError(f"{arguments!r}: {error}.") from None


class _UsersTool(Tool):
    """`variable` is its key in the table, which is the only place that names it."""

    @property
    def command(self) -> tuple[str, ...]:
        program, *options = shlex.split(self.default)
        if not (found := shutil.which(program)):
            raise FirstbyteError(f"cross.{self.variable}: {program} was not found.")
        return found, *options

    @property
    def version(self) -> str:
        """An emulator may be a script that knows no --version."""
        return super().version if self.variable == "compiler" else Path(self.command[0]).name


class Cross(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    preset: str | None = None
    architecture: str | None = None
    compiler: Words = ""
    flags: Words = ""
    link: Words = ""
    emulator: Words = ""

    def toolchain(self, folder: Path) -> Toolchain:
        cc, emulator = self._tool("compiler", folder), self._tool("emulator", folder)
        if self.preset is not None:
            if not (base := PRESETS.get(self.preset.lower())):
                raise unknown("cross preset", self.preset, PRESETS)
        elif cc and self.architecture:
            base = Toolchain(self.architecture, cc, cc)
        else:
            raise FirstbyteError("`cross` needs a `preset`, or an `architecture` and a `compiler`.")
        # Given two values of an -m option, gcc links the C library of neither.
        replaced = tuple(re.findall(r"(?<!\S)-m[\w-]+=", " ".join(words(self.flags))))
        return replace(
            base,
            architecture=self.architecture or base.architecture,
            cc=cc or base.cc,
            cxx=cc or base.cxx,
            flags=[*(f for f in base.flags if not f.startswith(replaced)), *words(self.flags)],
            link=[*base.link, *words(self.link)],
            emulator=emulator or base.emulator,
            emulator_options=() if emulator else base.emulator_options,
        )

    def _tool(self, key: str, folder: Path) -> Tool | None:
        if not (command := words(getattr(self, key))):
            return None
        program = folder / Path(command[0]).expanduser() if "/" in command[0] else command[0]
        return _UsersTool(key, shlex.join([str(program), *command[1:]]), "")
