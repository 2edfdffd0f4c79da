"""Verilating a design, and compiling it with its C++ test bench, through the cache."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import FirstbyteError
from ..cache import cached
from ..tools import CXX, VERILATOR
from .c_build import OPTIMISE, compiler_identity

# The two --x options let a test bench fill all uninitialised state with junk from its seed.
_OPTIONS = ("-O3", "--x-assign", "unique", "--x-initial", "unique", "-Wno-fatal")
_FLAGS = ("-std=c++17", "-fvisibility-inlines-hidden", "-fno-semantic-interposition")


def verilate(top: str, sources: Sequence[Path], bench: Path, include: Sequence[Path]) -> list[str]:
    """What to link, with a C++ linker, to get the simulation. The bench includes "V<top>.h"."""
    version = VERILATOR.version
    if re.match(r"Verilator [0-4]\.", version):
        raise FirstbyteError(f"{version} is too old. Install 5.006 or later, and set VERILATOR.")
    # Verilator cuts a path at its first space when it reports an error, so keep paths short.
    home = Path(os.path.commonpath([source.absolute().parent for source in sources]))
    files = [source.absolute().relative_to(home) for source in sources]
    runtime = Path(VERILATOR("--getenv", "VERILATOR_ROOT").decode().strip(), "include")
    search = [f"-I{folder.absolute()}" for folder in (runtime, runtime / "vltstd", *include)]

    def translate(folder: Path) -> None:
        VERILATOR("--cc", *_OPTIONS, "--top-module", top, "--Mdir", folder, *files, cwd=home)

    def design() -> Iterator[object]:
        yield from (VERILATOR.command, version, _OPTIONS, top)
        yield VERILATOR("-E", "-P", *files, cwd=home)

    translated = cached(f"verilated-{top}", design, translate)
    search.append(f"-I{translated}")
    library = [runtime / "verilated.cpp", runtime / "verilated_threads.cpp"]
    return [
        _compile("verilator-runtime", library, ["-O1", "-fPIC", *search[:2]]),
        _compile(top, [*sorted(translated.glob("*.cpp")), bench.absolute()], [*OPTIMISE, *search]),
        "-pthread",
        *["-latomic"] * (sys.platform == "linux"),  # clang leaves some atomics to this library
    ]


def _compile(name: str, files: Sequence[Path], flags: Sequence[str]) -> str:
    """As one unit, which builds quickest. Verilator's makefile refuses paths with spaces."""
    *before, last = files
    unit = [*_FLAGS, *flags, *(part for file in before for part in ("-include", file)), last]

    def ingredients() -> Iterator[object]:
        yield from compiler_identity(CXX, [flag for flag in flags if not flag.startswith("-I")])
        yield from (_FLAGS, CXX("-E", "-P", *unit))

    def build(folder: Path) -> None:
        CXX("-c", *unit, "-o", folder / "unit.o")

    return str(cached(name, ingredients, build) / "unit.o")
