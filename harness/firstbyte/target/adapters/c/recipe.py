"""What to compile and link, and doing so through the cache."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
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
        flags = ["-O2", "-ffunction-sections", "-fdata-sections", *self.abi]
        ours = partial(
            Compiler(self.identity, BENCH, [str(INCLUDE)]).compile,
            self.toolchain.cc,
            [*flags, "-O3", "-std=gnu99", *["-DFB_SANITIZED"] * self.sanitize],
        )
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            theirs = threads.map(self._source_compiler(flags), self.sources)
            benches = threads.map(ours, [f"{name}.c" for name in bench])
            return [*theirs, *benches]

    def linked(self, name: str, objects: Sequence[Path], *, shared: bool) -> Path:
        """A shared library or a program. What nothing calls is dropped, and so need not link."""
        linker = self.toolchain.cxx if self._has_cxx else self.toolchain.cc
        mode = _SHARED if shared else ["-Wl,--gc-sections,--wrap=main"]
        arguments = [*self.abi, *mode, *map(str, objects), *self.link, *self.toolchain.link, "-lm"]

        def ingredients() -> Iterator[object]:
            yield from (self.identity, arguments)
            yield from map(_content, self._linked_files())

        def build(folder: Path) -> None:
            try:
                linker(*arguments, "-o", folder / "program", cwd=self.root)
            except FirstbyteError as error:
                raise FirstbyteError(f"{error}{_advice(str(error))}") from None

        return cached(name, ingredients, build) / "program"

    def _source_compiler(self, flags: Sequence[str]) -> Callable[[Path], Path]:
        root = folder = self.root.resolve()
        include = [each.resolve() for each in (self.stubs, *self.include) if each]
        if self.stubs:
            read = dict.fromkeys([*include, *(each.resolve().parent for each in self.sources)])
            folder = stubbed(root, read, include[0])
            flags = [*flags, *(f"-idirafter{each}" for each in read)]  # for what the mirror lacks
        if self.sanitize:
            flags = [*flags, "-g", f"-fdebug-prefix-map={folder}=."]
        search = [os.path.relpath(each, root) for each in include]
        compiler = Compiler(self.identity, folder, [*search, str(INCLUDE)])

        def compile_source(source: Path) -> Path:
            cxx, source = source.suffix in CXX_SUFFIXES, source.resolve()
            own = [f for f in self.flags if not f.startswith("-std=") or ("++" in f) == cxx]
            # A source in another tree is named in full, which stays the same as the root moves.
            inside = self.stubs or source.is_relative_to(root)
            name = os.path.relpath(source, root) if inside else str(source)
            tool = self.toolchain.cxx if cxx else self.toolchain.cc
            return compiler.compile(tool, [*flags, *own], re.sub("^(?=[-@])", "./", name))

        return compile_source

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


def _advice(printed: str) -> str:
    """Board support is missing from most first builds."""
    missing = dict.fromkeys(re.findall(r"undefined reference to \W(.+)\W$", printed, re.M))
    if "fb_run" in missing:
        return '\nDefine `void fb_run(const void *input)`, in a file that includes "firstbyte.h".'
    return (
        f"\nNothing defines {', '.join(missing)}. Add to `sources` the file that does, or one of "
        "stand-ins, or replace the header that declares them with one in `stubs`."
    ) * bool(missing)


def _content(file: Path) -> bytes:
    with about(file), file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").digest()
