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
from ..rtl.design import Hdl
from ..rtl.ports import Port, Ports
from ..rtl.verilog import translate
from ..verilator import WAVEFORM, Design, compile_bench, header
from .link import Link, Wiring

_MASTER = Path(__file__).with_name("master.cpp")
_Clocks = Annotated[int, Meta(ge=1, le=100_000_000)]


class Pins(Struct, frozen=True, forbid_unknown_fields=True):
    """The top module's port for each pin. The last two are tested if there is one of their name."""

    sclk: str = "sclk"
    cs_n: str = "cs_n"
    mosi: str = "mosi"
    miso: str = "miso"
    data_ready_n: str | None = None
    irq_n: str | None = None

    def connect(self, ports: Ports) -> dict[str, Port]:
        return {
            pin: ports.named(name or pin, f"pins.{pin}", is_input=pin in ("sclk", "cs_n", "mosi"))
            for pin, name in structs.asdict(self).items()
            if name is not None or any(port.name == pin for port in ports)
        }


class Timing(Struct, frozen=True, forbid_unknown_fields=True):
    """In core clocks. The defaults are known to work on the original engine."""

    high: _Clocks = 8
    low: _Clocks = 16
    ram_high: _Clocks = 40
    ram_low: _Clocks = 80
    select: _Clocks | None = None
    """Chip select's setup, hold and idle time. By default, twice SCLK's high time."""
    startup: _Clocks = 16_000
    clock_mhz: Annotated[float, Meta(ge=0.001, le=100_000)] = 80.0


@dataclass
class Simulation(Wiring):
    design: Hdl
    folder: Path
    pins: Pins = field(default_factory=Pins)
    timing: Timing = field(default_factory=Timing)
    quick: bool = False
    """Whether to build sooner and simulate slower."""
    waveform: Path | None = None
    library: Path | None = None

    @property
    def resets(self) -> bool:
        return True

    def tools(self) -> Sequence[str]:
        return [VERILATOR.version, CXX.version]

    def build(self) -> None:
        source = self.design.read(self.folder)
        if not isinstance(source, Design):
            raise FirstbyteError("an SPI engine must be Verilog or SystemVerilog, not VHDL.")
        translated, ports = translate(replace(source, traced=self.waveform is not None))
        include = [header("pins.h", self._macros(ports))]
        objects = compile_bench(translated, _MASTER, include, quick=self.quick)

        def link(folder: Path) -> None:
            CXX("-shared", *objects, "-o", folder / "lib.so")

        self.library = cached("spi-master", lambda: objects, link, quiet=True) / "lib.so"

    def _macros(self, ports: Ports) -> str:
        wires = self.pins.connect(ports)
        wiring = self.design.wire(ports, wires.values())
        lists: dict[str, list[tuple[object, ...]]] = {
            "INPUTS": [(port.name, *wiring.words(port)) for port in ports if port.is_input],
            "CLOCKS": [(port.name,) for port in wiring.clocks],
            "RESETS": [(port.name,) for port in wiring.resets],
        }
        lines = [f"{pin.upper()} {port.name}" for pin, port in wires.items()]
        for name, rows in lists.items():
            lines.append(f"{name}(X) " + " ".join(f"X({','.join(map(str, r))})" for r in rows))
        return "".join(f"#define SPI_{line}\n" for line in lines)

    def with_parameters(self, parameters: Mapping[str, int]) -> "Simulation":
        """Of those, the design takes the ones that it is given already."""
        given = {k: parameters.get(k, v) for k, v in self.design.parameters.items()}
        return replace(self, design=structs.replace(self.design, parameters=given))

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
        design, self._timing = simulation.design, simulation.timing
        self._c = ctypes.CDLL(str(simulation.library))
        self._c.fb_spi_open.restype = ctypes.c_void_p
        opened = self._c.fb_spi_open(
            bytes(simulation.folder),
            seed % 2**32,
            design.power_up == "zero",
            ctypes.c_double(self._timing.clock_mhz),
            design.reset_cycles,
            self._timing.startup,
        )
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
        read = getattr(self._c, f"fb_spi_{pin}", None)
        return int(read(self._master)) if read else None

    def close(self) -> None:
        self._c.fb_spi_close(self._master)
        self._master = ctypes.c_void_p()
