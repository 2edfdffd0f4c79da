"""`driver`: the firmware and its accelerator driver, on a behavioural model of the registers."""

from pathlib import Path

from firstbyte.target.adapters.c_build import shared_library

from ..c import Firmware


class Driver(Firmware):
    name = "driver"
    description = "the firmware and its accelerator driver, on a model of the registers"
    builds_on = "c"
    suspect = "driver or tiling"

    def compile(self) -> Path:
        model = sorted(Path(__file__).parent.glob("*.c"))
        return shared_library(self.name, [*self.sources("accelerator"), *model], self.include)
