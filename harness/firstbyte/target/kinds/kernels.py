"""A C kernel library, behind the functions of firstbyte_kernels.h."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ...model import Layer
from ...reference.overflow import can_overflow
from ..adapters.c import KernelLibrary, Recipe
from ..adapters.c.settings import Configured, CSettings


class UsersKernels(Configured, KernelLibrary):
    description = "a C kernel library"
    overflow = False

    def avoids(self, layer: Layer) -> bool:
        return self.declines(layer) or (not self.overflow and can_overflow(layer))

    def link(self, recipe: Recipe, objects: Sequence[Path]) -> Path:
        """Also drop the operators that it cannot have, so that fuzzing spends no time on them."""
        if not recipe.link:
            symbols = b"".join(path.read_bytes() for path in objects[: len(recipe.sources)])
            self.operators = [op for op in self.operators or () if f"fb_{op}".encode() in symbols]
        return super().link(recipe, objects)


class Settings(CSettings, frozen=True):
    dtypes: tuple[Literal["int8", "uint8"], ...] = ("int8", "uint8")
    overflow: bool = False
    """Whether it defines what passes 32 bits. TensorFlow Lite's kernels and CMSIS-NN do not."""

    def target(self, folder: Path) -> UsersKernels:
        kernels = UsersKernels(self, folder)
        kernels.dtypes, kernels.overflow = self.dtypes, self.overflow
        return kernels
