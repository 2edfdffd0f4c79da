"""What to compile and link, and doing so through the cache."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import firstbyte_firmware

from ....errors import FirstbyteError, about
from ...cache import cached
from . import sanitizers
from .objects import Compiler
from .sources import CXX_SUFFIXES
from .stubs import stubbed
from .toolchain import Toolchain, predefined_macros

INCLUDE = Path(firstbyte_firmware.__file__).parent / "include"
BENCH = Path(__file__).with_name("bench")


@dataclass(frozen=True)
class Recipe:
    toolchain: Toolchain
    root: Path
    """Where the compiler and the program run."""
    sources: Sequence[Path]
    include: Sequence[Path] = ()
    flags: Sequence[str] = ()
    """For the sources alone. A -std= goes to the language that it names."""
    link: Sequence[str] = ()
    """Options for the linker, and objects and libraries."""
    cxx: bool = False
    """Whether `link` needs C++'s libraries."""
    stubs: Path | None = None
    sanitize: bool = False

    @property
    def abi(self) -> list[str]:
        """The flags that every object and the link must share."""
        return ["-DFIRSTBYTE", *self.toolchain.flags, *(sanitizers.FLAGS if self.sanitize else ())]

    @cached_property
    def identity(self) -> tuple[object, ...]:
        cc = self.toolchain.cc
        machine = [flag for flag in self.flags if re.match("-m(arch|cpu|tune)=", flag)]
        cxx = (self.toolchain.cxx.command, self.toolchain.cxx.version) if self._has_cxx else ()
        search = [os.environ.get(f"{n}PATH") for n in ("C", "C_INCLUDE_", "CPLUS_INCLUDE_")]
        return cc.command, cc.version, cxx, search, predefined_macros(cc, [*self.abi, *machine])

    @property
    def pointer_size(self) -> int:
        macros = str(self.identity[-1])
        if "__BYTE_ORDER__ __ORDER_BIG_ENDIAN__" in macros:
            raise FirstbyteError("Its compiler is big-endian, and the test bench is not.")
        return 8 if "__SIZEOF_POINTER__ 8" in macros else 4

    def objects(self, bench: Sequence[str]) -> list[Path]:
        """Those of the sources, then those of the named files of the test bench."""
        root = self.root.resolve()
        flags = ["-O2", "-ffunction-sections", "-fdata-sections", *self.abi]
        sources, include = ([p.resolve() for p in paths] for paths in (self.sources, self.include))
        folder = root
        if self.stubs:
            include.insert(0, self.stubs.resolve())
            folder = stubbed(root, [*include, *(source.parent for source in sources)], include[0])
        search = [*(os.path.relpath(each, root) for each in include), str(INCLUDE)]
        theirs, ours = (
            Compiler(self.identity, folder, search),
            Compiler(self.identity, BENCH, [str(INCLUDE)]),
        )
        debug = ["-g", f"-fdebug-prefix-map={folder}=."] * self.sanitize

        def compile_theirs(source: Path) -> Path:
            cxx = source.suffix in CXX_SUFFIXES
            chosen = [f for f in self.flags if not f.startswith("-std=") or ("++" in f) == cxx]
            tool = self.toolchain.cxx if cxx else self.toolchain.cc
            # A source in another tree is named in full, which stays the same as the root moves.
            inside = self.stubs or source.is_relative_to(root)
            name = os.path.relpath(source, root) if inside else str(source)
            return theirs.compile(
                tool, [*flags, *debug, *chosen], f"./{name}" if name[0] in "-@" else name
            )

        def compile_ours(name: str) -> Path:
            own = ["-O3", "-std=gnu99", *["-DFB_SANITIZED"] * self.sanitize]
            return ours.compile(self.toolchain.cc, [*flags, *own], f"{name}.c")

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            jobs = threads.map(compile_theirs, sources), threads.map(compile_ours, bench)
            return [*jobs[0], *jobs[1]]

    def linked(self, name: str, objects: Sequence[Path], *, shared: bool) -> Path:
        """A shared library or a program. What nothing calls is dropped, and so need not link."""
        linker = self.toolchain.cxx if self._has_cxx else self.toolchain.cc
        mode = _SHARED if shared else ["-Wl,--gc-sections,--wrap=main"]
        arguments = [*self.abi, *mode, *objects, *self.link, *self.toolchain.link, "-lm"]

        def ingredients() -> Iterator[object]:
            yield from (self.identity, arguments)
            yield from map(_content, self._linked_files())

        def build(folder: Path) -> None:
            linker(*arguments, "-o", folder / "program", cwd=self.root)

        return cached(name, ingredients, build) / "program"

    @property
    def _has_cxx(self) -> bool:
        return self.cxx or any(source.suffix in CXX_SUFFIXES for source in self.sources)

    def _linked_files(self) -> list[Path]:
        """The user's objects, libraries and linker scripts, however the options name them."""
        words = [*self.link, *self.toolchain.link]
        words += [part for word in words if word.startswith("-Wl,") for part in word.split(",")]
        folders = [self.root / word.removeprefix("-L") for word in words]
        files = [self.root / re.sub("^-T|^--script=", "", word) for word in words]
        names = [f"lib{word[2:]}.a" for word in words if word.startswith("-l")]
        return [f for f in (*files, *(d / n for d in folders for n in names)) if f.is_file()]


_SHARED = (
    ["-shared", "-undefined", "dynamic_lookup"]
    if sys.platform == "darwin"
    else [
        "-shared",
        "-Wl,--gc-sections,-z,defs,-Bsymbolic",
        "-Xlinker",
        f"--version-script={BENCH / 'exports.map'}",
    ]
)


def _content(file: Path) -> bytes:
    with about(file), file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").digest()
