"""The keys of firstbyte.toml that say how to build the user's C."""

import fcntl
import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ....errors import FirstbyteError
from ...kinds import Kind
from ...program import run
from .connection import try_out
from .cross import Cross, Words, words
from .recipe import INCLUDE, Recipe
from .sources import find_sources
from .target import CTarget
from .toolchain import Toolchain, host
from .trial import Checks

Names = tuple[str, ...] | str
"""A list, or its only item."""


def _listed(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


class CSettings(Kind, frozen=True):
    sources: Names = ()
    exclude: Names = ()
    include: Names = ()
    defines: Names | dict[str, str | int | float | bool] = ()
    flags: Words = ""
    link: Words = ""
    stubs: Path | None = None
    build: str | None = None
    library: Path | None = None
    cross: str | Cross | None = None
    sanitize: bool = False
    alignment: Literal[1, 2, 4, 8, 16, 32, 64] = 1
    repeat: bool = True

    def __post_init__(self) -> None:
        if not (self.sources or self.library):
            raise ValueError("it needs `sources`, or a `library`.")
        if self.sanitize and self.cross:
            raise ValueError("the sanitizers run on the host alone. Drop `sanitize` or `cross`.")

    def toolchain(self, folder: Path) -> Toolchain:
        if self.cross is None:
            return host()
        cross = Cross(self.cross) if isinstance(self.cross, str) else self.cross
        return cross.toolchain(folder)

    def recipe(self, folder: Path) -> Recipe:
        """This runs the user's own build, if there is one."""
        defines = (
            [f"{n}={int(v) if isinstance(v, bool) else v}" for n, v in self.defines.items()]
            if isinstance(self.defines, dict)
            else _listed(self.defines)
        )
        include = [folder / Path(name).expanduser() for name in _listed(self.include)]
        flags = [*(f"-D{define}" for define in defines), *words(self.flags)]
        recipe = Recipe(
            self.toolchain(folder),
            folder,
            (),
            include,
            flags,
            stubs=self.stubs,
            sanitize=self.sanitize,
        )
        if self.build:
            _run_build(self.build, recipe)
        for key, paths in ("include", include), ("stubs", [self.stubs]):
            for path in paths:
                if path and not path.is_dir():
                    raise FirstbyteError(f"{key}: there is no folder {path}.")
        sources = find_sources(folder, _listed(self.sources), _listed(self.exclude))
        return replace(recipe, sources=sources, link=[*self._library(), *words(self.link)])

    def _library(self) -> list[str]:
        if self.library is None:
            return []
        if not self.library.is_file():
            raise FirstbyteError(f"library: there is no file {self.library}.")
        # The bench refers to kernels weakly, which alone would make the linker take none.
        path = self.library.absolute()
        whole = ["-Wl,--whole-archive,--no-as-needed", str(path), "-Wl,--no-whole-archive"]
        return [*whole, "-Xlinker", f"-rpath={path.parent}"] if ".so" in path.suffixes else whole


class Configured(CTarget):
    """A C target that a firstbyte.toml defines."""

    def __init__(self, settings: CSettings, folder: Path) -> None:
        self.settings, self.folder = settings, folder.absolute()
        self.checks = Checks(settings.alignment, settings.repeat)
        self.architecture = self.toolchain.architecture
        if settings.cross:
            self.suspect = "firmware or compiler"

    @property
    def toolchain(self) -> Toolchain:
        return self.settings.toolchain(self.folder)

    def recipe(self) -> Recipe:
        return self.settings.recipe(self.folder)

    def build(self) -> None:
        super().build()
        if isinstance(self.settings.cross, Cross):
            try_out(self.command(), self.folder)

    def in_process(self, recipe: Recipe) -> bool:
        """What was built elsewhere, or by another compiler, may not suit a shared library."""
        foreign = self.settings.library or self.settings.link or self.settings.cross
        return super().in_process(recipe) and not foreign


def _run_build(command: str, recipe: Recipe) -> None:
    search = [str(INCLUDE), *filter(None, [os.environ.get("CPATH")])]
    environment = {
        "CPATH": os.pathsep.join(search),
        "FIRSTBYTE_CC": shlex.join(recipe.toolchain.cc.command),
        "FIRSTBYTE_CFLAGS": shlex.join(recipe.abi),
    }
    lock = os.open(recipe.root, os.O_RDONLY)  # two targets may share one build
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = run(
            ["/bin/sh", "-c", command], merged=True, cwd=recipe.root, env=os.environ | environment
        )
    finally:
        os.close(lock)
    if done.returncode:
        printed = done.stdout.decode(errors="replace").rstrip()
        raise FirstbyteError(f"`{command}` failed ({done.returncode}):\n{printed}")
