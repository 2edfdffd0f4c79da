"""`spi`: the SPI engine's RTL, driven at its pins."""

from pathlib import Path

from firstbyte.spi.build import Build
from firstbyte.target.adapters.spi import Pins, Simulation, SpiEngine, Timing
from firstbyte.target.adapters.verilator import Design

HDL = Path(__file__).with_name("hdl")
PARAMETERS = {"ADDR_WIDTH": 20, "PARALLEL": 8, "N_INPUTS": 256, "N_NEURONS": 256, "N_TOTAL": 4096}
_PINS = Pins(data_ready_n="data_ready_n", irq_n="irq_n")
_TIMING = Timing(high=4, low=4, ram_high=4, ram_low=4, startup=4)


class Engine(SpiEngine):
    name = "spi"
    description = "the SPI dense and graph engine under Verilator, through its pins"

    def __init__(self, hdl: Path = HDL, *, quick: bool = False) -> None:
        sources = sorted(hdl.glob("*.sv"), key=lambda file: (not file.stem.endswith("_pkg"), file))
        design = Design("spi_board", sources, parameters=PARAMETERS, quick=quick)
        super().__init__(Simulation(design, _PINS, _TIMING), Build().changed(PARAMETERS))
