"""An engine's RTL under Verilator, and under the SPI master in master.cpp."""

import ctypes
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, structs

from ....errors import FirstbyteError, TargetFailure
from ....spi.protocol import Op, hex_bytes
from ...cache import cached
from ...tools import CXX, VERILATOR
from ..verilator import WAVEFORM, Design
from .link import Link, Wiring

Identifier = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_$]*\Z")]
_Clocks = Annotated[int, Meta(ge=1, le=100_000_000)]


class Pins(Struct, frozen=True, forbid_unknown_fields=True):
    """The names of the top module's ports."""

    clk: Identifier = "clk"
    rst: Identifier | None = None
    rst_n: Identifier | None = None
    """With neither reset named, it is `rst`."""
    sclk: Identifier = "sclk"
    cs_n: Identifier = "cs_n"
    mosi: Identifier = "mosi"
    miso: Identifier = "miso"
    data_ready_n: Identifier | None = None
    irq_n: Identifier | None = None

    def __post_init__(self) -> None:
        if not (self.rst or self.rst_n):
            structs.force_setattr(self, "rst", "rst")


class Timing(Struct, frozen=True, forbid_unknown_fields=True):
    """In core clocks. The defaults are known to work on the original engine."""

    high: _Clocks = 8
    low: _Clocks = 16
    ram_high: _Clocks = 40
    ram_low: _Clocks = 80
    select: _Clocks | None = None
    """Chip select's setup, hold and idle time. By default, twice SCLK's high time."""
    reset: _Clocks = 16
    startup: _Clocks = 16_000
    clock_mhz: Annotated[float, Meta(ge=0.001, le=100_000)] = 80.0


@dataclass
class Simulation(Wiring):
    design: Design
    pins: Pins = field(default_factory=Pins)
    timing: Timing = field(default_factory=Timing)
    waveform: Path | None = None
    library: Path | None = None

    @property
    def resets(self) -> bool:
        return True

    def tools(self) -> Sequence[str]:
        return [VERILATOR.version, CXX.version]

    def build(self) -> None:
        design, here = self.design, Path(__file__).parent
        for source in design.sources:
            if not source.is_file():
                raise FirstbyteError(f"There is no file {source}.")
        pins = (f".{port}({pin})" for pin, port in structs.asdict(self.pins).items() if port)
        macros = {
            "FIRSTBYTE_TOP": design.top,
            "FIRSTBYTE_PARAMETERS": ",".join(f".{k}({v})" for k, v in design.parameters.items()),
            "FIRSTBYTE_PINS": ",".join(pins),
        }
        wrapped = replace(
            design,
            top="firstbyte_spi_pins",
            sources=[*design.sources, here / "pins.sv"],
            defines={**design.defines, **macros},
            parameters={},
            traced=self.waveform is not None,
        )
        objects = wrapped.build(here / "master.cpp")

        def link(folder: Path) -> None:
            CXX("-shared", *objects, "-o", folder / "lib.so")

        self.library = cached("spi-master", lambda: objects, link, quiet=True) / "lib.so"

    def with_parameters(self, parameters: Mapping[str, int]) -> "Simulation":
        """Of those, the design takes the ones that it is given already."""
        given = {k: parameters.get(k.upper(), v) for k, v in self.design.parameters.items()}
        return replace(self, design=replace(self.design, parameters=given))

    def with_waveform(self, path: Path) -> "Simulation":
        return replace(self, waveform=path.absolute())

    def slowed(self) -> "Simulation":
        counts = structs.asdict(self.timing)
        slower = {name: 4 * n for name, n in counts.items() if n and name != "clock_mhz"}
        return replace(self, timing=structs.replace(self.timing, **slower))

    def open(self, seed: int) -> Link:
        if self.waveform:
            os.environ[WAVEFORM] = str(self.waveform)
        return _Master(self, seed)


class _Master(Link):
    def __init__(self, simulation: Simulation, seed: int) -> None:
        self._pins, self._timing = simulation.pins, simulation.timing
        self._c = ctypes.CDLL(str(simulation.library))
        self._c.fb_spi_open.restype = ctypes.c_void_p
        clock = ctypes.c_double(self._timing.clock_mhz)
        opened = self._c.fb_spi_open(seed % 2**32, clock, self._timing.reset, self._timing.startup)
        self._master = ctypes.c_void_p(opened)

    def transfer(self, mosi: bytes, stray_bits: int = 0) -> bytes:
        timing, uses_ram = self._timing, mosi and mosi[0] in (Op.WRITE_RAM, Op.READ_RAM)
        high, low = (timing.ram_high, timing.ram_low) if uses_ram else (timing.high, timing.low)
        miso, size = ctypes.create_string_buffer(len(mosi)), ctypes.c_size_t(len(mosi))
        clocks = high, low, timing.select or 2 * high
        if self._c.fb_spi_transfer(self._master, mosi, miso, size, stray_bits, *clocks):
            frame = hex_bytes(mosi[:6]) + " …" * (len(mosi) > 6)
            raise TargetFailure(f"the design stopped the simulation, by the frame {frame}")
        return miso.raw

    def level(self, pin: str) -> int | None:
        connected = getattr(self._pins, pin)
        return int(self._c.fb_spi_level(self._master, pin == "irq_n")) if connected else None

    def close(self) -> None:
        self._c.fb_spi_close(self._master)
        self._master = ctypes.c_void_p()
