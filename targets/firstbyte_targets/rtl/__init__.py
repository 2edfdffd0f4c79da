"""`rtl`: the firmware and its accelerator driver, on the Verilator-built accelerator."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from firstbyte.target.adapters.c import Recipe
from firstbyte.target.adapters.c.trial import Checks
from firstbyte.target.adapters.verilator import WAVEFORM, Design
from firstbyte.target.tools import CXX, VERILATOR

from ..c import FIRMWARE, Firmware

HDL = Path(__file__).with_name("hdl")
BENCH = Path(__file__).with_name("bench.cpp")


class Accelerator(Firmware):
    name = "rtl"
    description = "the firmware and its driver, on the 8×8 systolic array under Verilator"
    builds_on = "driver"
    suspect = "RTL"
    back_end = "accelerator"
    checks = Checks(repeat=False)  # `driver` repeats the same firmware, far more cheaply

    def __init__(self, firmware: Path = FIRMWARE, hdl: Path = HDL, *, quick: bool = False) -> None:
        """`quick` builds sooner and simulates slower, which suits a design that runs once."""
        super().__init__(firmware)
        self.hdl, self.quick = hdl, quick
        self.waveform: Path | None = None

    @property
    def design(self) -> Design:
        sources = sorted(self.hdl.glob("*.sv"), key=lambda f: (not f.stem.endswith("_pkg"), f))
        traced = self.waveform is not None
        return Design("accelerator", sources, traced=traced, quick=self.quick or traced)

    def tools(self) -> Sequence[str]:
        return [VERILATOR.version, CXX.version, *super().tools()]

    def recipe(self) -> Recipe:
        return replace(super().recipe(), link=self.design.build(BENCH, self.include), cxx=True)

    def with_waveform(self, path: Path) -> Self:
        return self.variant(waveform=path, environment={WAVEFORM: str(path.absolute())})
