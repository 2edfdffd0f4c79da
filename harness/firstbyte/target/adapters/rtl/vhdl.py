"""VHDL, through GHDL: its ports, its translation to Verilog, and its own simulator."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ....errors import FirstbyteError, about
from ...cache import cached
from ...tools import Tool
from .mending import mend
from .ports import Port, Ports

GHDL = Tool("GHDL", "ghdl", "ghdl-mcode")
SUFFIXES = (".vhd", ".vhdl", ".VHD", ".VHDL")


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

    def translate(self) -> tuple[str, Path, list[str]]:
        """The top module, its file, and the translator's faults that were mended."""
        sources = [source.absolute() for source in self.sources]
        options = ["--synth", "--out=verilog", "--no-formal", *self.options, *self._generics]
        text = GHDL(*options, *sources, "-e", self.top, cwd=self.folder).decode(errors="replace")
        # Without its comments, which hold paths, copies of a design share a build.
        text, mended = mend(re.sub(r"(?m)^ */\* .* \*/\n", "", text))

        def write(folder: Path) -> None:
            (folder / "design.v").write_text(text, "utf-8")

        folder = cached("vhdl", lambda: [text], write, quiet=True)
        module = re.search(rf"^module ({re.escape(self.top)})$", text, re.MULTILINE | re.IGNORECASE)
        return module[1] if module else self.top, folder / "design.v", mended

    @property
    def _generics(self) -> list[str]:
        return [f"-g{name}={value}" for name, value in self.generics.items()]


def library_of(sources: Sequence[Path]) -> str:
    """The name by which the sources refer to their own units, as in `use neorv32.my_package`."""
    text = ""
    for source in sources:
        with about(source):
            text += re.sub("--.*", "", source.read_text("latin-1").lower()) + "\n"
    units = set(re.findall(r"\b(?:package|entity)\s+(\w+)\s+is\b", text))
    used = re.findall(r"\b(?:use|entity)\s+(?!work\.|ieee\.|std\.)(\w+)\.(\w+)", text)
    return next((library for library, unit in used if unit in units), "work")
