"""An engine that speaks the SPI protocol: its RTL, or a board behind a Python function."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, field

from ...errors import FirstbyteError
from ...spi.build import NAMES, Build
from ..adapters.spi import Board, Pins, Simulation, SpiEngine, Timing
from ..adapters.spi.engine import POLLS
from ..adapters.spi.simulation import Identifier
from ..adapters.verilator import Design
from . import Kind


class Settings(Kind, frozen=True):
    build: dict[str, int] = field(default_factory=dict)
    polls: Annotated[int, Meta(ge=1, le=10**9)] = POLLS

    top: Identifier | None = None
    sources: list[Path] = field(default_factory=list)
    include: list[Path] = field(default_factory=list)
    defines: dict[Identifier, int | str] = field(default_factory=dict)
    parameters: dict[Identifier, int | str] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)
    pins: Pins = field(default_factory=Pins)
    timing: Timing = field(default_factory=Timing)

    transfer: str | None = None
    reset: str | None = None

    def target(self, folder: Path) -> SpiEngine:
        known = {k: v for k, v in self.parameters.items() if k in NAMES and isinstance(v, int)}
        sizes = Build().changed(known | self.build)
        if self.top and self.sources and not (self.transfer or self.reset):
            design = Design(
                self.top, self.sources, self.include, self.defines, self.parameters, self.options
            )
            engine = SpiEngine(Simulation(design, self.pins, self.timing), sizes, self.polls)
            engine.description = f"{self.top} under Verilator, through its SPI pins"
        elif self.transfer and not (self.top or self.sources):
            script, _, function = self.transfer.rpartition(":")
            if not script:
                raise FirstbyteError("write `transfer` as FILE.py:FUNCTION.")
            board = Board((folder / script).absolute(), function, self.reset)
            engine = SpiEngine(board, sizes, self.polls)
            engine.description, engine.exclusive = f"an SPI engine behind {self.transfer}", True
        else:
            raise FirstbyteError(
                "give either `top` and `sources`, for RTL, or `transfer`, for a board."
            )
        return engine
