"""Building the simulators that a design runs in, and the board around them."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ....errors import FirstbyteError
from ...cache import cached
from ...tools import CC, CXX
from ..c.objects import Compiler
from ..c.recipe import INCLUDE
from ..verilator import Design, compile_bench, header
from .design import Hdl
from .ports import Ports
from .verilog import translate
from .vhdl import GHDL, Entity

BOARD = Path(__file__).with_name("board")

_REPLAY_EFFORT = 10**9  # cycles × lines of translation, since GHDL slows down with both
_FIRST_ERROR = re.compile(r"^(?:%Error|.*:\d+:\d+:(?!note|warning)).*", re.MULTILINE)


@dataclass(frozen=True)
class Simulation:
    ports: Ports
    verilated: Sequence[str] = ()
    """What to link, if Verilator runs the design."""
    entity: Entity | None = None
    """If GHDL runs it. With both, GHDL replays what the translation does."""
    remarks: Sequence[str] = ()
    replay_cycles: int | None = None
    """If what Verilator runs is a translation."""

    def link(self) -> list[str]:
        """What the firmware must be linked with."""
        names = ["memory", "buses", "bench", "pins"]
        # Either way the program lies above 4 GiB, clear of the board's addresses.
        include, mode = [str(INCLUDE), "include"], ["-pie"]
        if self.entity:
            names.append("ghdl")
            include.append(GHDL("--vpi-include-dir").decode().strip())
            mode = [*shlex.split(GHDL("--vpi-ldflags").decode()), "-Wl,-z,defs"]
            mode += ["-Xlinker", f"--version-script={BOARD / 'plugin.map'}"]
        compiler = Compiler((CXX.command, CXX.version), BOARD, include)
        flags = ["-std=c++17", "-O2", "-fPIC", "-fno-semantic-interposition"]
        objects = [str(compiler.compile(CXX, flags, f"{name}.cpp")) for name in names]
        return [*objects, *self.verilated, *mode]


def simulate(source: Design | Entity, design: Hdl, *, traced: bool) -> Simulation:
    if isinstance(source, Design):
        return _verilate(replace(source, traced=traced))
    native = Simulation(source.ports(), entity=source)
    if design.simulator == "ghdl":
        return native
    try:
        top, file, mended = source.translate()
        translation = _verilate(Design(top, [file], options=["--default-language", "1364-2005"]))
    except FirstbyteError as error:
        reason = (_FIRST_ERROR.findall(str(error)) or str(error).splitlines())[0]
        remark = f"It ran in GHDL's own simulator, since it has no Verilog translation: {reason}"
        return replace(native, remarks=[remark])
    remarks = [f"GHDL's translator {fault}, which was mended." for fault in mended]
    cycles = design.replay_cycles
    if cycles is None:
        cycles = _REPLAY_EFFORT // file.read_bytes().count(b"\n")
    replayed = source if cycles else None
    return Simulation(native.ports, translation.verilated, replayed, remarks, cycles)


def reserver() -> dict[str, str]:
    """The environment that keeps GHDL off the board's addresses."""
    source = BOARD / "reserve.c"

    def build(folder: Path) -> None:
        CC("-shared", "-fPIC", source, "-o", folder / "firstbyte-reserve.so")

    # By name, since a path in LD_PRELOAD cannot hold a space.
    folder = cached("reserve", lambda: [CC.command, source.read_bytes()], build, quiet=True)
    search = os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
    return {"LD_PRELOAD": "firstbyte-reserve.so", "LD_LIBRARY_PATH": search}


def _verilate(design: Design) -> Simulation:
    translated, ports = translate(design)
    text = f"#define PORTS(X) {' '.join(f'X({port.name})' for port in ports)}\n"
    include = [header("ports.h", text), INCLUDE]
    return Simulation(ports, compile_bench(translated, BOARD / "verilated.cpp", include))
