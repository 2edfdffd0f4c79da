"""`rtl`: the firmware and its accelerator driver, on the Verilator-built accelerator."""

from collections.abc import Sequence
from pathlib import Path

from firstbyte.target.adapters.c_build import shared_library
from firstbyte.target.adapters.verilator import verilate
from firstbyte.target.tools import CXX, VERILATOR

from ..c import FIRMWARE, Firmware

HDL = Path(__file__).with_name("hdl")


class Accelerator(Firmware):
    name = "rtl"
    description = "the firmware and its driver, on the 8×8 systolic array under Verilator"
    builds_on = "driver"
    suspect = "RTL"

    def __init__(self, firmware: Path = FIRMWARE, hdl: Path = HDL) -> None:
        super().__init__(firmware)
        self.hdl = hdl

    def tools(self) -> Sequence[str]:
        return [VERILATOR.version, CXX.version, *super().tools()]

    def compile(self) -> Path:
        design = sorted(self.hdl.glob("*.sv"), key=lambda f: (not f.stem.endswith("_pkg"), f))
        simulation = verilate(
            "accelerator", design, Path(__file__).with_name("bench.cpp"), self.include
        )
        return shared_library(
            self.name, self.sources("accelerator"), self.include, link=simulation, linker=CXX
        )
