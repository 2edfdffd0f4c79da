"""`spi`: the SPI engine's RTL, driven at its pins."""

from pathlib import Path

from firstbyte.spi.build import Build
from firstbyte.target.adapters.rtl.design import Hdl
from firstbyte.target.adapters.spi import Simulation, SpiEngine, Timing

HDL = Path(__file__).with_name("hdl")
PARAMETERS = {"ADDR_WIDTH": 20, "PARALLEL": 8, "N_INPUTS": 256, "N_NEURONS": 256, "N_TOTAL": 4096}
_TIMING = Timing(high=4, low=4, ram_high=4, ram_low=4, startup=4)


class Engine(SpiEngine):
    name = "spi"
    description = "the SPI dense and graph engine under Verilator, through its pins"

    def __init__(self, hdl: Path = HDL, *, quick: bool = False) -> None:
        design = Hdl(sources=["*.sv"], top="spi_board", parameters={**PARAMETERS})
        simulation = Simulation(design, hdl, timing=_TIMING, quick=quick)
        super().__init__(simulation, Build().changed(PARAMETERS))
