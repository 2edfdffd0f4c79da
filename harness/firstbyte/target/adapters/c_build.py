"""Compiling C into a shared library, through the cache."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..cache import cached
from ..tools import CC, Tool

OPTIMISE = ("-O3", "-march=native", "-fPIC")


def compiler_identity(compiler: Tool, flags: Sequence[str]) -> Iterator[object]:
    """For a cache key. The predefined macros say what -march=native means on this machine."""
    yield from (compiler.command, compiler.version, tuple(flags))
    yield compiler(*flags, "-E", "-dM", "-x", "c", os.devnull)


def shared_library(
    name: str,
    sources: Sequence[Path],
    include: Sequence[Path],
    *,
    link: Sequence[str] = (),
    linker: Tool = CC,
) -> Path:
    """Files in `link` must come from the cache, so that their paths identify their content."""
    flags = ["-std=c99", "-ffp-contract=off", *OPTIMISE, *shlex.split(os.environ.get("CFLAGS", ""))]
    search = [f"-I{folder.absolute()}" for folder in include]
    files = [source.absolute() for source in sources]

    def ingredients() -> Iterator[object]:
        yield from compiler_identity(CC, flags)
        yield from (linker.command, tuple(link))
        # Preprocessed text covers every header, wherever it lies.
        yield CC(*flags, *search, "-E", "-P", *files)

    def build(folder: Path) -> None:
        compiled = {file: folder / f"{number}.o" for number, file in enumerate(files)}
        for file, output in compiled.items():
            CC(*flags, *search, "-c", file, "-o", output)
        linker(*flags, "-shared", *compiled.values(), *link, "-o", folder / "lib.so")

    return cached(name, ingredients, build) / "lib.so"
