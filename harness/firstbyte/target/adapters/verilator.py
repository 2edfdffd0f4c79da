"""Verilating a design, and compiling it with its C++ test bench, through the cache."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import FirstbyteError
from ..cache import cached
from ..tools import CXX, VERILATOR
from .c.toolchain import OPTIMISE, compiler_identity

WAVEFORM = "FIRSTBYTE_WAVEFORM"
"""The environment variable that tells a traced simulation which .vcd file to write."""

_HEADER = Path(__file__).with_name("simulation") / "firstbyte_simulation.h"
# The two --x options let a test bench fill all uninitialised state with junk from its seed.
_OPTIONS = ("-O3", "--x-assign", "unique", "--x-initial", "unique", "-Wno-fatal", "--no-timing")
_FLAGS = ("-std=c++17", "-fPIC", "-fvisibility-inlines-hidden", "-fno-semantic-interposition")


@dataclass(frozen=True)
class Design:
    top: str
    sources: Sequence[Path]
    include: Sequence[Path] = ()
    """Folders to search for `include files, besides those of the sources."""
    defines: Mapping[str, object] = field(default_factory=dict)
    parameters: Mapping[str, object] = field(default_factory=dict)
    """Of the top module, each as Verilog writes it."""
    options: Sequence[str] = ()
    """More of Verilator's own."""
    traced: bool = False
    """Whether it writes a waveform, to the file that WAVEFORM names when it starts."""
    quick: bool = False
    """Whether to build sooner and simulate slower."""

    def translate(self) -> Path:
        """The folder of Verilator's C++."""
        version = VERILATOR.version
        if re.match(r"Verilator [0-4]\.", version):
            raise FirstbyteError(
                f"{version} is too old. Install 5.006 or later, and set VERILATOR."
            )
        # Verilator cuts a path at its first space when it reports an error, so keep paths short.
        folders = [source.resolve().parent for source in self.sources]
        home = Path(os.path.commonpath(folders))
        search = dict.fromkeys([*self.include, *folders])
        arguments = [
            *self.options,
            *(f"-I{os.path.relpath(folder.resolve(), home)}" for folder in search),
            *(f"-D{name}={value}" for name, value in self.defines.items()),
            *(os.path.relpath(source.resolve(), home) for source in self.sources),
        ]
        options = [
            *("--cc", *_OPTIONS, "--top-module", self.top),
            *(f"-G{name}={value}" for name, value in self.parameters.items()),
            *["--trace", "--trace-structs"] * self.traced,
        ]

        def ingredients() -> Iterator[object]:
            yield from (VERILATOR.command, version, options, arguments)
            yield VERILATOR("-E", "-Wno-fatal", *arguments, cwd=home)

        def build(folder: Path) -> None:
            VERILATOR(*options, "--Mdir", folder, *arguments, cwd=home)

        return cached("verilated", ingredients, build)

    def build(self, bench: Path, include: Sequence[Path] = ()) -> list[str]:
        """What to link, with a C++ linker, to get the simulation."""
        return compile_bench(self.translate(), bench, include, quick=self.quick)


def compile_bench(
    translated: Path, bench: Path, include: Sequence[Path], *, quick: bool = False
) -> list[str]:
    """The bench includes "V<top>.h" and "firstbyte_simulation.h"."""
    traced = any(translated.glob("*__Trace__*.cpp"))
    runtime = Path(VERILATOR("--getenv", "VERILATOR_ROOT").decode().strip(), "include")
    search = [f"-I{folder}" for folder in (runtime, runtime / "vltstd", _HEADER.parent)]
    flags = [*_FLAGS, f"-DVM_TRACE={traced:d}", *(["-O1"] if quick else OPTIMISE)]
    compiler = [*compiler_identity(CXX, flags), VERILATOR.version, runtime]
    theirs = [f"-I{folder.absolute()}" for folder in (translated, *include)]

    def build_runtime(folder: Path) -> None:
        names = ["verilated", "verilated_threads", "verilated_dpi", *["verilated_vcd_c"] * traced]
        files = [runtime / f"{name}.cpp" for name in names]
        _compile(files, [*flags, *search, "-O1"], folder)

    def precompile(folder: Path) -> None:
        CXX(*flags, "-x", "c++-header", runtime / "verilated.h", "-o", folder / "runtime.h.gch")

    def ingredients() -> Iterator[object]:
        yield from (*compiler, translated.name)
        yield CXX(*flags, *search, *theirs, "-E", "-P", bench.absolute())

    def build(folder: Path) -> None:
        files = [_HEADER, *sorted(translated.glob("*.cpp")), bench.absolute()]
        if quick:  # reading Verilator's headers is half the work
            files.insert(0, cached("verilator-headers", lambda: compiler, precompile) / "runtime.h")
        _compile(files, [*flags, *search, *theirs], folder)

    return [
        str(cached("verilator-runtime", lambda: compiler, build_runtime) / "unit.o"),
        str(cached("simulation", ingredients, build) / "unit.o"),
        "-pthread",
        *["-latomic"] * (sys.platform == "linux"),  # clang leaves some atomics to this library
    ]


def header(name: str, text: str) -> Path:
    """A folder to include, which holds this generated file."""

    def write(folder: Path) -> None:
        (folder / name).write_text(text)

    return cached("header", lambda: [name, text], write, quiet=True)


def _compile(files: Sequence[Path], flags: Sequence[str], folder: Path) -> None:
    """As one unit, which builds quickest. Verilator's makefile refuses paths with spaces."""
    *before, last = files
    included = (part for file in before for part in ("-include", file))
    CXX("-c", *flags, *included, last, "-o", folder / "unit.o")
