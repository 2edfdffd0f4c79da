"""Firmware with its model compiled in, on a simulated design."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self

from msgspec import structs

from ....model import Model
from ...protocol import Job, Opinion, Runner, Target
from ...tools import CXX, VERILATOR
from ..c.compiled_model import CompiledModel
from ..c.recipe import Recipe
from ..c.settings import Configured
from ..verilator import WAVEFORM
from .explanations import explanations
from .memory import Span, memory_map
from .settings import RtlSettings
from .simulation import BOARD, reserver, simulate
from .trap import is_clang, trapped
from .vhdl import GHDL, Entity


class Board(Configured, CompiledModel):
    description = "firmware on a simulated design"
    suspect = "RTL or its firmware"

    settings: RtlSettings
    waveform: Path | None = None

    def __init__(self, settings: RtlSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.design, self.bus = settings.design, settings.bus

    def tools(self) -> Sequence[str]:
        needed = [*[GHDL] * self._is_vhdl, *[VERILATOR] * (self.design.simulator != "ghdl"), CXX]
        return [*(tool.version for tool in needed), *super().tools()]

    def recipe(self) -> Recipe:
        recipe = trapped(super().recipe())
        include, link = [*recipe.include, BOARD / "include"], self._simulation.link()
        return replace(recipe, include=include, link=[*recipe.link, *link], cxx=True)

    def build(self) -> None:
        design, source = self.design, self.design.read(self.folder)
        self._simulation = simulate(source, design.simulator, traced=bool(self.waveform))
        ports, remarks = self._simulation.ports, [*self._simulation.remarks]
        wires = self.bus.connect(ports) if self.bus else {}
        pins, loose = design.settings(ports, wires.values())
        if self.bus and loose:
            remarks.append(f"Nothing drives its inputs {loose.names}, so they are 0.")
        folders = [self.folder, *(file.parent for file in source.sources), *design.include]
        translated = isinstance(source, Entity) and self._simulation.verilated
        self._mistranslation = _scratch_file(self) if translated else None
        self._board = {
            **pins,
            **(self.bus.settings(wires) if self.bus else {}),
            "DATA": [(folder.absolute(),) for folder in dict.fromkeys(folders)],
            "HIDES_READS": int(not is_clang(self.toolchain.cc)),
            "MISTRANSLATION": self._mistranslation or "",
            "REMARKS": [(remark,) for remark in remarks],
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
        return super().load(job)

    def with_waveform(self, path: Path) -> Target:
        """VHDL's comes from GHDL, which keeps the signals' own names."""
        traced = self._with(simulator="ghdl") if self._is_vhdl else self
        return traced.variant(waveform=path.absolute())

    def reconsider(self, agrees: Callable[[Target], bool]) -> Opinion | None:
        quick, rerun = bool(self._simulation.verilated), self
        if self._mistranslation:
            if finding := self._doubt_translation(agrees):
                sentence = f"{finding}, so it ran in GHDL's simulator."
                return Opinion("translator", sentence, self._with(simulator="ghdl"))
            rerun = self._with(simulator="verilator")
            if agrees(rerun):  # it was GHDL's simulator that objected, as to an assertion
                return None
        for changes, opinion in islice(explanations(self.design, self.bus), None if quick else 1):
            if agrees(rerun.variant(**changes)):
                # It may be right only because it ran alone.
                return CompiledModel.reconsider(rerun, agrees) or opinion
        return CompiledModel.reconsider(rerun, agrees) if quick else None

    def _doubt_translation(self, agrees: Callable[[Target], bool]) -> str | None:
        """Unless a replay has found fault already, replay the input that went wrong."""
        replay = self._with(simulator="auto", replay_cycles=2**63)
        right_alone = not self._translators_fault and agrees(replay)
        if fault := self._translators_fault or replay._translators_fault:
            return f"{fault}. That is the translator's fault"
        return "Its translation goes wrong only after earlier inputs" if right_alone else None

    @property
    def _translators_fault(self) -> str | None:
        path = self._mistranslation
        return path.read_text() if path and path.exists() else None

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
        return {
            **memory_map(self.settings.ram, self.bus.span if self.bus else None, source),
            "TIMEOUT": self.design.timeout_cycles or 100_000 + 4 * work,
        }


def _scratch_file(owner: object) -> Path:
    """A path that a worker may write to, which lasts as long as its owner."""
    folder = tempfile.mkdtemp(prefix="firstbyte-")
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
    return Path(folder, "finding")


def _text(value: object) -> str:
    """As board/board.h reads it: a list is a table, with a row on each line."""
    if isinstance(value, list):
        return "\n".join(" ".join(map(str, row)) for row in value)
    return str(value)
