"""A C kernel library, behind the functions of firstbyte_kernels.h."""

from pathlib import Path

from ..adapters.c.kernel_library import KernelLibrary
from ..adapters.c.settings import Configured, CSettings


class UsersKernels(Configured, KernelLibrary):
    description = "a C kernel library"


class Settings(CSettings, frozen=True):
    def target(self, folder: Path) -> UsersKernels:
        return UsersKernels(self, folder)
