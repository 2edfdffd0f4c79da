"""An engine that speaks the SPI protocol: its RTL, or a board behind a Python function."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, field

from ...errors import FirstbyteError
from ...spi.build import NAMES, Build
from ..adapters.rtl.design import Hdl
from ..adapters.spi import Board, Pins, Simulation, SpiEngine, Timing
from ..adapters.spi.engine import POLLS
from . import Kind


class Settings(Kind, frozen=True):
    build: dict[str, int] = field(default_factory=dict)
    polls: Annotated[int, Meta(ge=1, le=10**9)] = POLLS

    design: Hdl | None = None
    pins: Pins = field(default_factory=Pins)
    timing: Timing = field(default_factory=Timing)

    transfer: str | None = None
    reset: str | None = None

    def target(self, folder: Path) -> SpiEngine:
        if self.design and not (self.transfer or self.reset):
            return self._simulated(self.design, folder.absolute())
        if self.transfer and not self.design:
            return self._board(self.transfer, folder.absolute())
        raise FirstbyteError("give either `design`, for RTL, or `transfer`, for a board.")

    def _simulated(self, design: Hdl, folder: Path) -> SpiEngine:
        if design.timeout_cycles:
            raise FirstbyteError("an SPI engine's timeout is `polls`, not `timeout_cycles`.")
        known = {k: v for k, v in design.parameters.items() if k in NAMES and isinstance(v, int)}
        wiring = Simulation(design, folder, self.pins, self.timing)
        engine = SpiEngine(wiring, Build().changed(known | self.build), self.polls)
        engine.description = f"{design.top} under Verilator, through its SPI pins"
        return engine

    def _board(self, transfer: str, folder: Path) -> SpiEngine:
        script, _, function = transfer.rpartition(":")
        if not script:
            raise FirstbyteError("write `transfer` as FILE.py:FUNCTION.")
        wiring = Board(folder / script, function, self.reset)
        engine = SpiEngine(wiring, Build().changed(self.build), self.polls)
        engine.description, engine.exclusive = f"an SPI engine behind {transfer}", True
        return engine
