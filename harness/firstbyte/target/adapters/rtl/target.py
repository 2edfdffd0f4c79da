"""Firmware with its model compiled in, on a simulated design."""

import logging
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self

from msgspec import structs

from ....formats.inputs import Inputs
from ....model import Model
from ...protocol import Job, Opinion, Runner, Target
from ...tools import CXX, VERILATOR
from ..c.compiled_model import CompiledModel
from ..c.recipe import Recipe
from ..c.settings import Configured
from ..verilator import WAVEFORM
from . import explanations
from .design import Hdl
from .early_stop import EarlyStop
from .memory import Span, memory_map
from .settings import RtlSettings
from .simulation import BOARD, reserver, simulate
from .trap import is_clang, trapped
from .vhdl import GHDL, Entity

log = logging.getLogger("firstbyte")

_PATIENCE = 100_000  # cycles
_LONGEST_LAYER = 64  # in timeouts, however busy the firmware looks


class Board(Configured, CompiledModel):
    description = "firmware on a simulated design"
    suspect = "RTL or its firmware"

    trial = EarlyStop

    settings: RtlSettings
    wanted: Sequence[str] | None = None
    waveform: Path | None = None
    turnaround = 0
    """More idle cycles, between a write and a read."""
    impatient = False
    """Whether a poll gives up soon, as it is likely never to end."""
    reads_first = True
    """Whether to make the read that gcc may have hidden before a store."""

    def __init__(self, settings: RtlSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.design, self.bus = settings.design, settings.bus

    def tools(self) -> Sequence[str]:
        needed = [*[GHDL] * self._is_vhdl, *[VERILATOR] * (self.design.simulator != "ghdl"), CXX]
        return [*(tool.version for tool in needed), *super().tools()]

    def expect(self, inputs: Inputs, layers: Sequence[str] | None) -> None:
        self.wanted = layers

    def recipe(self) -> Recipe:
        recipe = trapped(super().recipe(), branches=bool(self.bus and self.bus.delay_cycles))
        include, link = [*recipe.include, BOARD / "include"], self._simulation.link()
        return replace(recipe, include=include, link=[*recipe.link, *link], cxx=True)

    def build(self) -> None:
        design, source = self.design, self.design.read(self.folder)
        self._simulation = simulate(source, design, traced=bool(self.waveform))
        ports, remarks = self._simulation.ports, [*self._simulation.remarks]
        self._wires = self.bus.connect(ports) if self.bus else {}
        self._wiring = design.wire(ports, self._wires.values())
        if self.bus and self._wiring.loose:
            remarks.append(f"Nothing drives its inputs {self._wiring.loose.names}, so they are 0.")
        folders = [self.folder, *(file.parent for file in source.sources), *design.include]
        self._notes = _scratch_folder(self)
        self._board = {
            **self._wiring.settings(),
            **(self.bus.settings(self._wires) if self.bus else {}),
            "DATA": [(folder.absolute(),) for folder in dict.fromkeys(folders)],
            "HIDES_READS": int(self.reads_first and not is_clang(self.toolchain.cc)),
            "NOTES": self._notes,
            "REMARKS": [(remark,) for remark in remarks],
            "REPLAY_CYCLES": self._simulation.replay_cycles,
            "RESET_CYCLES": design.reset_cycles,
            "TURNAROUND": self.turnaround,
            "ZEROED": int(design.power_up == "zero"),
        }
        self._reserver = reserver() if self._simulation.entity else {}
        super().build()

    def command(self) -> list[str]:
        if not (entity := self._simulation.entity):
            return super().command()
        options = [f"--vpi={self.program}", *[f"--vcd={self.waveform}"] * bool(self.waveform)]
        return [*GHDL.command, *entity.simulate("--unbuffered", *options)]

    def load(self, job: Job) -> Runner:
        board = {**self._board, **self._fit(job.model)}
        self.environment = {
            **{f"FIRSTBYTE_BOARD_{name}": _text(value) for name, value in board.items()},
            **({WAVEFORM: str(self.waveform)} if self.waveform else {}),
            **self._reserver,
        }
        layers = [each for each in job.layers if self.wanted is None or each.name in self.wanted]
        return super().load(replace(job, layers=layers))

    def with_waveform(self, path: Path) -> Target:
        """VHDL's comes from GHDL, which keeps the signals' own names."""
        traced = self._with(simulator="ghdl") if self._is_vhdl else self
        return traced.variant(waveform=path.absolute())

    def reconsider(self, agrees: Callable[[Target], bool]) -> Opinion | None:
        if opinion := self._doubt_ourselves(agrees):
            return opinion
        quick = self._simulation.verilated and not self._noted("mistranslated")
        rerun = self._with(replay_cycles=0) if quick else self._with(simulator="ghdl")
        if quick and self._simulation.entity and agrees(rerun):
            return None  # it was GHDL's simulator that objected, as to an assertion
        for changes, opinion in islice(self._explanations(rerun.design), None if quick else 2):
            if agrees(rerun.variant(**changes)):
                return opinion
        return CompiledModel.reconsider(rerun, agrees) if quick else None

    def _doubt_ourselves(self, agrees: Callable[[Target], bool]) -> Opinion | None:
        """What firstbyte added to the user's work is no ground for blaming it."""
        if self._noted("read-first") and agrees(self.variant(reads_first=False)):
            finding = "A read before each store that is not volatile upset it, so none was made."
            return Opinion("hidden-read", finding, self.variant(reads_first=False))
        if self._noted("unreplayed"):
            log.info("replaying %s in GHDL's simulator, as far as where it went wrong", self.name)
            replayed = self._with(replay_cycles=2**63)
            if agrees(replayed) or replayed._noted("mistranslated"):
                finding = "Its Verilog translation is at fault, so it ran in GHDL's own simulator."
                return Opinion("translator", finding, self._with(simulator="ghdl"))
        return None

    def _explanations(self, design: Hdl) -> Iterator[explanations.Explanation]:
        """The likeliest first."""
        if self.bus:
            yield from explanations.timing(self.bus)
            yield from explanations.wiring(self.bus, self._wires)
        yield from explanations.start_up(design, self._wiring.resets)

    def _noted(self, name: str) -> bool:
        """Whether the board left this note, in any worker."""
        return (self._notes / name).exists()

    @property
    def _is_vhdl(self) -> bool:
        return isinstance(self.design.read(self.folder), Entity)

    def _with(self, **changes: object) -> Self:
        return self.variant(design=structs.replace(self.design, **changes))

    def _fit(self, model: Model) -> dict[str, object]:
        """The settings that depend on the model."""
        address, size = self.settings.input_address, sum(each.nbytes for each in model.inputs)
        source = None if address is None else Span.of(address, size)
        work = sum(layer.macs + 16 * layer.output.size for layer in model.layers)
        timeout = self.design.timeout_cycles or _PATIENCE + 4 * work
        return {
            **memory_map(self.settings.ram, self.bus.span if self.bus else None, source),
            "LONGEST_ANSWER": self.design.timeout_cycles or _PATIENCE,
            "LONGEST_POLL": min(timeout, _PATIENCE) if self.impatient else timeout,
            "LONGEST_LAYER": _LONGEST_LAYER * timeout,
        }


def _scratch_folder(owner: object) -> Path:
    """One that workers may write to, which lasts as long as its owner."""
    folder = tempfile.mkdtemp(prefix="firstbyte-")
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _text(value: object) -> str:
    """As board/board.h reads it: a list is a table, with a row on each line."""
    if isinstance(value, list):
        return "\n".join(" ".join(map(str, row)) for row in value)
    return "" if value is None else str(value)
