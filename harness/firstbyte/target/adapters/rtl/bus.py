"""The [bus] table: a range of addresses, and the ports that carry its accesses."""

import re
from collections import Counter
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from ....errors import FirstbyteError, unknown
from .memory import Address, Size, Span
from .ports import Port, Ports


class Signal(NamedTuple):
    is_input: bool
    required: bool = True
    aliases: str = ""


_IN, _OUT = Signal(True), Signal(False)
_MAYBE_IN, _MAYBE_OUT = Signal(True, False), Signal(False, False)
_WISHBONE = {
    "cyc": _MAYBE_IN,
    "stb": Signal(True, aliases="strobe"),
    "we": Signal(True, aliases="wen|write"),
    "adr": Signal(True, aliases="addr|address"),
    "sel": Signal(True, False, "be"),
    "dat_w": Signal(True, aliases="w?data?(w|wr|mosi|ms|i)?|din"),
    "dat_r": Signal(False, aliases="r?data?(r|rd|miso|sm|o)?|dout|rdt"),
    "ack": _OUT,
    "err": _MAYBE_OUT,
    "stall": _MAYBE_OUT,
}
_SIGNALS = {
    "wishbone": _WISHBONE,
    "wishbone-pipelined": _WISHBONE,
    "apb": {
        "psel": Signal(True, aliases="pselx"),
        **dict.fromkeys(["penable", "pwrite", "paddr", "pwdata"], _IN),
        **dict.fromkeys(["pstrb", "pprot"], _MAYBE_IN),
        "prdata": _OUT,
        **dict.fromkeys(["pready", "pslverr"], _MAYBE_OUT),
    },
    "axi4-lite": {
        **dict.fromkeys(["awvalid", "awaddr", "wvalid", "wdata", "bready"], _IN),
        **dict.fromkeys(["arvalid", "araddr", "rready"], _IN),
        **dict.fromkeys(["wstrb", "awprot", "arprot"], _MAYBE_IN),
        **dict.fromkeys(["awready", "wready", "bvalid", "arready", "rvalid", "rdata"], _OUT),
        **dict.fromkeys(["bresp", "rresp"], _MAYBE_OUT),
    },
}


class Bus(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    protocol: str
    address: Address
    size: Size
    addresses: Literal["byte", "word"] | None = None
    relative: bool = False
    idle_cycles: Annotated[int, Meta(ge=0)] = 2
    delay_cycles: Annotated[int, Meta(ge=0)] = 0
    prefix: str | None = None
    ports: dict[str, str] = {}

    def __post_init__(self) -> None:
        if self.protocol.lower() not in _SIGNALS:
            raise unknown("protocol", self.protocol, _SIGNALS)
        for role in self.ports.keys() - self._signals.keys():
            raise unknown(f"{self.protocol} signal", role, self._signals)
        if self.address % 4 or self.size % 4:
            raise FirstbyteError("The bus's address and size must be multiples of 4.")

    @property
    def span(self) -> Span:
        return Span.of(self.address, self.size)

    @property
    def _signals(self) -> dict[str, Signal]:
        return _SIGNALS[self.protocol.lower()]

    def connect(self, ports: Ports) -> dict[str, Port]:
        """The port for each signal that the design has."""
        wires = self._guess(Ports(p for p in ports if p.name not in self.ports.values()))
        for role, name in self.ports.items():
            wires[role] = ports.named(name, role, is_input=self._signals[role].is_input)
        if absent := [r for r, s in self._signals.items() if s.required and r not in wires]:
            raise ports.missing(
                f"No port was found for {self.protocol}'s {', '.join(absent)}. "
                f'Name it in bus.ports, as in {{ {absent[0]} = "..." }}.'
            )
        for role, port in wires.items():
            if "dat" in role and port.width > 32:
                raise FirstbyteError(f"{port.name} has {port.width} bits, but the bus has 32.")
        return wires

    def settings(self, wires: dict[str, Port]) -> dict[str, object]:
        """For board/buses.cpp."""
        return {
            "PROTOCOL": self.master(wires),
            "IDLE": self.idle_cycles,
            "DELAY": self.delay_cycles,
            "BASE": self.address * self.relative,
            "STEP": self.step(wires),
            "DATA_BITS": max(port.width for role, port in wires.items() if "dat" in role),
            **{f"SIGNAL_{role}": port.name for role, port in wires.items()},
        }

    def master(self, wires: dict[str, Port]) -> str:
        return "wishbone-pipelined" if "stall" in wires else self.protocol.lower()

    def step(self, wires: dict[str, Port]) -> int:
        """The bytes from one value of the address port to the next."""
        port = _address(wires)
        if self.addresses:
            return 4 if self.addresses == "word" else 1
        if port.lowest_bit == 2 or (port.width == 30 and self._signals is _WISHBONE):
            return 4
        if port.width < 32 and self._signals is _WISHBONE:  # both are usual
            raise FirstbyteError(
                f'Does {port.name} count bytes or words? Set bus.addresses to "byte" or "word".'
            )
        return 1

    def shows_base(self, wires: dict[str, Port]) -> bool:
        """Whether the address port is wide enough for `relative` to matter."""
        return self.address % (self.step(wires) << _address(wires).width) != 0

    def _guess(self, ports: Ports) -> dict[str, Port]:
        """The usual names, after the prefix that most of them share."""
        found: dict[tuple[str, str], Port] = {}
        for role, signal in self._signals.items():
            pattern = f"{role.replace('_', '')}|{signal.aliases or role}"
            for port in ports:
                prefix = port.prefix_before(pattern)
                if prefix is not None and port.is_input == signal.is_input:
                    found.setdefault((prefix, role), port)
        if self.prefix is not None:
            chosen = re.sub(r"^[io]_|_", "", self.prefix.lower())
        else:
            counts = Counter(prefix for prefix, _ in found)
            best = [prefix for prefix in counts if counts[prefix] == max(counts.values())]
            if len(best) > 1 and counts[best[0]] > len(self._signals) / 2:
                raise ports.missing("Several ports fit the bus. Choose with bus.prefix.")
            chosen = best[0] if best else ""
        return {role: port for (prefix, role), port in found.items() if prefix == chosen}


def _address(wires: dict[str, Port]) -> Port:
    return next(port for role, port in wires.items() if role.endswith("dr"))
