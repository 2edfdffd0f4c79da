"""`driver`: the firmware and its accelerator driver, on a behavioural model of the registers."""

from dataclasses import replace
from pathlib import Path

from firstbyte.target.adapters.c import Recipe

from ..c import Firmware


class Driver(Firmware):
    name = "driver"
    description = "the firmware and its accelerator driver, on a model of the registers"
    builds_on = "c"
    suspect = "driver or tiling"
    back_end = "accelerator"

    def recipe(self) -> Recipe:
        firmware, model = super().recipe(), sorted(Path(__file__).parent.glob("*.c"))
        return replace(firmware, sources=[*firmware.sources, *model])
