"""The [design] table: the user's HDL, and how its ports other than the bus are driven."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ....errors import FirstbyteError, about
from ..c.sources import find_sources
from ..verilator import Design
from .ports import Port, Ports
from .vhdl import SUFFIXES, Entity

Value = bool | int | float | str
Simulator = Literal["auto", "verilator", "ghdl"]

_VERILOG = (".v", ".sv", ".vlt")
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

    library: str = "work"
    standard: int | str = "08"
    ghdl_options: list[str] = []
    simulator: Simulator = "auto"
    replay_cycles: Annotated[int, Meta(ge=0)] = 5_000_000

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
            options = [f"--std={standard}", f"--work={self.library}", "-fsynopsys", "-frelaxed"]
            return Entity(self.top, files, [*options, *self.ghdl_options], values, folder)
        if vhdl or self.simulator == "ghdl":
            verilog = next(file for file in files if file not in vhdl)
            raise FirstbyteError(f"{verilog} is not VHDL, and GHDL can run nothing else.")
        return Design(
            self.top,
            sorted(files, key=lambda file: not _is_package(file)),
            self.include,
            {name: int(v) if isinstance(v, bool) else v for name, v in self.defines.items()},
            {name: _in_verilog(value) for name, value in values.items()},
            self.verilator_options,
        )

    def settings(self, ports: Ports, wired: Collection[Port]) -> tuple[dict[str, object], Ports]:
        """For board/pins.cpp, and the inputs that nothing drives."""
        levels = {
            ports.named(name, "design.constants"): int(v) for name, v in self.constants.items()
        }
        for port, level in levels.items():
            if not -(2 ** (port.width - 1)) <= level < 2**port.width:
                raise FirstbyteError(f"{level} does not fit in {port.name}, of {port.width} bits.")
        free = Ports(port for port in ports if port not in levels and port not in wired)
        clocks = ports.chosen(self.clock, "clock", _CLOCK, free)
        resets = ports.chosen(self.reset, "reset", f"{_RESET}|{_LOW_RESET}", free)
        if not clocks:
            raise ports.missing("No port looks like the clock. Name it in design.clock.")
        for port in resets:
            guess = "high" if port.prefix_before(_LOW_RESET) is None else "low"
            levels[port] = int((self.reset_active or guess) == "high")
        settings = {
            "PORTS": [
                (p.name, p.width, int(p.is_input), *_words(levels.get(p, 0), p)) for p in ports
            ],
            "NAMES": ports.names,
            "CLOCKS": [(port.name,) for port in clocks],
            "RESETS": [(port.name,) for port in resets],
            "RESET_CYCLES": self.reset_cycles,
            "REPLAY_CYCLES": self.replay_cycles,
            "ZEROED": int(self.power_up == "zero"),
        }
        return settings, Ports(p for p in free if p.is_input and p not in (*clocks, *resets))


def _words(value: int, port: Port) -> list[int]:
    return [value % 2**port.width >> bit & 2**64 - 1 for bit in range(0, port.width, 64)]


def _is_package(file: Path) -> bool:
    """Verilator wants packages before their users."""
    with about(file):
        return bool(re.search(rb"^\s*package\s+\w+\s*;", file.read_bytes(), re.MULTILINE))


def _in_verilog(value: Value) -> str:
    if isinstance(value, str):
        return value if re.fullmatch(r"\d*'s?[bodh]\w+", value, re.IGNORECASE) else f'"{value}"'
    if isinstance(value, float):
        return str(value)
    return f"{value:d}" if -(2**31) <= value < 2**32 else f"64'h{value % 2**64:x}"
