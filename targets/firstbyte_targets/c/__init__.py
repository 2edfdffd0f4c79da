"""`c`: the firmware on the host's CPU."""

from pathlib import Path

import firstbyte_firmware
from firstbyte.target.adapters.c_build import shared_library
from firstbyte.target.adapters.c_kernels import KernelLibrary

FIRMWARE = Path(firstbyte_firmware.__file__).parent


class Firmware(KernelLibrary):
    name = "c"
    description = "the C firmware, on this machine's CPU"
    suspect = "firmware"

    def __init__(self, firmware: Path = FIRMWARE) -> None:
        self.firmware = firmware
        self.include = [firmware / "include", firmware]

    def sources(self, back_end: str) -> list[Path]:
        """The shared kernels, and the folder that supplies the convolution."""
        folders = self.firmware / "kernels", self.firmware / back_end
        return [source for folder in folders for source in sorted(folder.glob("*.c"))]

    def compile(self) -> Path:
        return shared_library(self.name, self.sources("cpu"), self.include)
