"""A compiler, and the machine that its programs run on."""

import os
import platform
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...tools import CC, CXX, Tool

OPTIMISE = ("-O3", "-march=native", "-fPIC")


@dataclass(frozen=True)
class Toolchain:
    architecture: str
    cc: Tool
    cxx: Tool
    flags: Sequence[str] = ()
    """For every compile and the link."""
    link: Sequence[str] = ()
    emulator: Tool | None = None
    emulator_options: Sequence[str] = ()
    """The program's path follows them."""

    def versions(self) -> list[str]:
        return [tool.version for tool in (self.cc, self.emulator) if tool]


def host(*flags: str) -> Toolchain:
    chosen = shlex.split(os.environ.get("CFLAGS", ""))
    return Toolchain(platform.machine(), CC, CXX, ["-fPIC", *flags, *chosen])


def compiler_identity(compiler: Tool, flags: Sequence[str]) -> Iterator[object]:
    """For a cache key. The predefined macros say what -march=native means on this machine."""
    yield from (compiler.command, compiler.version, tuple(flags))
    yield predefined_macros(compiler, flags)


def predefined_macros(compiler: Tool, flags: Sequence[str]) -> bytes:
    return compiler(*flags, "-E", "-dM", "-x", "c", os.devnull)
