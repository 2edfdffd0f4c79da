"""Building firmware so that it announces each load and store to board/memory.cpp."""

import sys
from dataclasses import replace

from ....errors import FirstbyteError
from ...tools import Tool
from ..c.recipe import Recipe
from ..c.sources import CXX_SUFFIXES

_COPIES = ("memcpy", "memmove", "memset")
_CLANG = ("-mllvm", "-tsan-instrument-read-before-write")
_GCC = ("--param=tsan-distinguish-volatile=1", "-fstrict-volatile-bitfields")


def is_clang(compiler: Tool) -> bool:
    return "clang" in compiler.version


def trapped(recipe: Recipe, *, branches: bool) -> Recipe:
    """With `branches` it announces those too, which is how a delay loop is seen."""
    if sys.platform != "linux":
        raise FirstbyteError("It needs Linux, which lets a program map a 32-bit board's addresses.")
    clang = is_clang(recipe.toolchain.cc)
    has_cxx = any(source.suffix in CXX_SUFFIXES for source in recipe.sources)
    if has_cxx and clang != is_clang(recipe.toolchain.cxx):
        raise FirstbyteError("CC and CXX must both be gcc or both clang, as their hooks differ.")
    flags = [
        *("-fsanitize=thread", *(_CLANG if clang else _GCC), "-fno-lto", "-U_FORTIFY_SOURCE"),
        *["-fsanitize-coverage=trace-pc"] * branches,
        *("-include", "firstbyte_assembly.h"),
        *(f"-fno-builtin-{name}" for name in _COPIES),
    ]
    link = [f"-Wl,--wrap={name}" for name in _COPIES]
    return replace(recipe, flags=[*recipe.flags, *flags], link=[*recipe.link, *link])
