"""VHDL, through GHDL: its ports, its translation to Verilog, and its own simulator."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ....errors import FirstbyteError
from ...cache import cached
from ...tools import Tool
from .ports import Port, Ports

GHDL = Tool("GHDL", "ghdl", "ghdl-mcode")
SUFFIXES = (".vhd", ".vhdl", ".VHD")


@dataclass(frozen=True)
class Entity:
    top: str
    sources: Sequence[Path]
    options: Sequence[str]
    generics: Mapping[str, object]
    folder: Path
    """Where GHDL runs, and so where the files that the design opens are found."""

    def simulate(self, *options: str) -> list[str]:
        """GHDL's arguments to analyse, elaborate and run it in one go."""
        sources = [str(source.absolute()) for source in self.sources]
        quiet = "--ieee-asserts=disable"  # they would warn of unknown bits on every clock
        return ["-c", *self.options, *sources, "-r", self.top, *self._generics, quiet, *options]

    def ports(self) -> Ports:
        """From the simulator, which reads more VHDL than the translator does."""
        if "mcode" not in GHDL("--version").decode():
            raise FirstbyteError("GHDL must be its mcode build. Install that, and set GHDL.")
        describe = self.simulate("--disp-tree=port", "--vcd=-", "--stop-time=0ns")
        text = GHDL(*describe, cwd=self.folder).decode(errors="replace")
        signals = text.partition(f"$scope module {self.top.lower()} $end")[2].partition("$scope")[0]
        declared = re.findall(
            r"^\$var \w+ (\d+) \S+ (\w+)(?:\[\d+:(\d+)\])?", signals, re.MULTILINE
        )
        shapes = {name: (int(width), int(low or 0)) for width, name, low in declared}
        directions = dict(re.findall(r"^\+-(\w+) \[port (\w+)\]", text, re.MULTILINE))
        for name, direction in directions.items():
            if direction == "in" and (
                name not in shapes or re.search(rf"integer.* {name} ", signals)
            ):
                raise FirstbyteError(
                    f"The port {name} of {self.top} is neither a bit nor a vector of bits, so GHDL "
                    "cannot drive it. Wrap the entity in one whose ports are."
                )
        return Ports(Port(n, d == "in", *shapes[n]) for n, d in directions.items() if n in shapes)

    def translate(self) -> tuple[str, Path, int]:
        """The top module, its file, and how many shifts had to be mended."""
        sources = [source.absolute() for source in self.sources]
        options = ["--synth", "--out=verilog", "--no-formal", *self.options, *self._generics]
        text = GHDL(*options, *sources, "-e", self.top, cwd=self.folder).decode(errors="replace")
        text = re.sub(
            r"^ */\* .* \*/\n", "", text, flags=re.MULTILINE
        )  # so that copies share a build
        # GHDL 2.0 writes an arithmetic shift with the operator of a logical one.
        text, mended = re.subn(r"(= \$signed\([^()]+\)) >> ", r"\1 >>> ", text)
        folder = cached("vhdl", lambda: [text], lambda draft: _write(draft / "design.v", text))
        module = re.search(rf"^module ({re.escape(self.top)})$", text, re.MULTILINE | re.IGNORECASE)
        return module[1] if module else self.top, folder / "design.v", mended

    @property
    def _generics(self) -> list[str]:
        return [f"-g{name}={value}" for name, value in self.generics.items()]


def _write(path: Path, text: str) -> None:
    path.write_text(text, "utf-8")
