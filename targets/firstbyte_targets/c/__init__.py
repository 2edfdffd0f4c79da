"""`c`: the firmware on the host's CPU."""

from pathlib import Path

import firstbyte_firmware
from firstbyte.target.adapters.c import KernelLibrary, Recipe
from firstbyte.target.adapters.c.members import ARITHMETICS

FIRMWARE = Path(firstbyte_firmware.__file__).parent


class Firmware(KernelLibrary):
    name = "c"
    description = "the C firmware, on this machine's CPU"
    arithmetics = ARITHMETICS

    back_end = "cpu"
    """The folder that supplies the convolution."""

    def __init__(self, firmware: Path = FIRMWARE) -> None:
        self.firmware = firmware
        self.include = [firmware / "include", firmware]

    def recipe(self) -> Recipe:
        folders = self.firmware / "kernels", self.firmware / self.back_end
        sources = [source for folder in folders for source in sorted(folder.glob("*.c"))]
        flags = ["-std=c99", "-ffp-contract=off"]
        return Recipe(self.toolchain, self.firmware, sources, self.include, flags)
