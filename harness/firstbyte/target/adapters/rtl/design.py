"""The [design] table: the user's HDL, and how its ports other than the bus are driven."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from ....errors import FirstbyteError
from ..c.sources import find_sources
from ..verilator import Design
from .ports import Port, Ports
from .verilog import is_package, literal
from .vhdl import SUFFIXES, Entity, library_of

Value = bool | int | float | str

_VERILOG = (".v", ".sv", ".vlt")
_LENIENT = ("-fsynopsys", "-fexplicit", "-frelaxed", "--mb-comments")  # as vendors' tools are
_CLOCK = "[aphs]?(clk|clock)"
_RESET = "[aphs]?(rst|reset)"
_LOW_RESET = f"n{_RESET}|{_RESET}(n|ni|b|l)"


class Hdl(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    sources: Annotated[list[str], Meta(min_length=1)]
    exclude: list[str] = []
    top: str
    parameters: dict[str, Value] = {}
    generics: dict[str, Value] = {}

    include: list[Path] = []
    defines: dict[str, Value] = {}
    verilator_options: list[str] = []

    library: str | None = None
    standard: int | str = "08"
    ghdl_options: list[str] = []
    simulator: Literal["auto", "ghdl"] = "auto"
    replay_cycles: Annotated[int, Meta(ge=0)] | None = None

    clock: str | list[str] | None = None
    reset: str | list[str] | None = None
    reset_active: Literal["high", "low"] | None = None
    reset_cycles: Annotated[int, Meta(gt=0)] = 16
    constants: dict[str, int | bool] = {}
    power_up: Literal["junk", "zero"] = "junk"
    timeout_cycles: Annotated[int, Meta(gt=0, lt=2**56)] | None = None

    def read(self, folder: Path) -> Design | Entity:
        files = find_sources(folder, self.sources, self.exclude, (*_VERILOG, *SUFFIXES))
        values = {**self.parameters, **self.generics}
        vhdl = [file for file in files if file.suffix in SUFFIXES]
        if vhdl == files:
            standard = str(self.standard).zfill(2)[-2:] if self.standard != "93c" else "93c"
            options = [f"--std={standard}", f"--work={self.library or library_of(files)}"]
            options += [*_LENIENT, *self.ghdl_options]
            return Entity(self.top, files, options, values, folder)
        if vhdl or self.simulator == "ghdl":
            verilog = next(file for file in files if file not in vhdl)
            raise FirstbyteError(f"{verilog} is not VHDL, and GHDL can run nothing else.")
        return Design(
            self.top,
            sorted(files, key=lambda file: not is_package(file)),
            self.include,
            {name: int(v) if isinstance(v, bool) else v for name, v in self.defines.items()},
            {name: literal(value) for name, value in values.items()},
            self.verilator_options,
        )

    def wire(self, ports: Ports, taken: Collection[Port]) -> "Wiring":
        """`taken` are the ports of the bus."""
        levels = {
            ports.named(name, "design.constants"): int(v) for name, v in self.constants.items()
        }
        for port, level in levels.items():
            if not -(2 ** (port.width - 1)) <= level < 2**port.width:
                raise FirstbyteError(f"{level} does not fit in {port.name}, of {port.width} bits.")
        free = Ports(port for port in ports if port not in levels and port not in taken)
        clocks = ports.chosen(self.clock, "clock", _CLOCK, free)
        resets = ports.chosen(self.reset, "reset", f"{_RESET}|{_LOW_RESET}", free)
        if not clocks:
            raise ports.missing("No port looks like the clock. Name it in design.clock.")
        levels |= {port: self.reset_level(port) for port in resets}
        loose = Ports(p for p in free if p.is_input and p not in (*clocks, *resets))
        return Wiring(ports, levels, clocks, resets, loose)

    def reset_level(self, port: Port) -> int:
        guess = "high" if port.prefix_before(_LOW_RESET) is None else "low"
        return int((self.reset_active or guess) == "high")


class Wiring(NamedTuple):
    ports: Ports
    levels: dict[Port, int]
    """Of constants, and of resets when they are active."""
    clocks: list[Port]
    resets: list[Port]
    loose: Ports
    """The inputs that nothing drives."""

    def words(self, port: Port) -> list[int]:
        """What a port starts at, in 64 bits each and lowest first."""
        value = self.levels.get(port, 0) % 2**port.width
        return [value >> bit & 2**64 - 1 for bit in range(0, port.width, 64)]

    def settings(self) -> dict[str, object]:
        """For board/pins.cpp."""
        return {
            "PORTS": [(p.name, p.width, int(p.is_input), *self.words(p)) for p in self.ports],
            "NAMES": self.ports.names,
            "CLOCKS": [(port.name,) for port in self.clocks],
            "RESETS": [(port.name,) for port in self.resets],
        }
