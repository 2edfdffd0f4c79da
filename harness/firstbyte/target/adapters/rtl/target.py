"""Firmware with its model compiled in, on a simulated design."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from msgspec import structs

from ....model import Model
from ...protocol import Batch, Job, Opinion, Runner, Target
from ...tools import CXX, VERILATOR
from ...trace import Trace
from ..c.compiled_model import CompiledModel
from ..c.recipe import Recipe
from ..c.settings import Configured, CSettings
from ..verilator import WAVEFORM
from .bus import Bus
from .design import Hdl
from .memory import Address, Ram, Span, memory_map, trap_flags
from .simulation import BOARD, reserver, simulate
from .vhdl import GHDL, Entity


class RtlSettings(CSettings, frozen=True, kw_only=True):
    design: Hdl
    bus: Bus | None = None
    ram: tuple[Ram, ...] = ()
    input_address: Address | None = None
    repeat: bool = False  # a simulation is too slow to repeat unasked

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in "cross", "sanitize", "library":
            if getattr(self, key):
                raise ValueError(
                    f"`{key}` does not go with RTL: the firmware reaches the bus only because it "
                    "is compiled from `sources`, for the host, with hooks."
                )


class Board(Configured, CompiledModel):
    description = "firmware on a simulated design"
    suspect = "RTL or its firmware"

    def __init__(self, settings: RtlSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.design, self.bus = settings.design, settings.bus
        self._ram, self._input_address = settings.ram, settings.input_address
        self._waveform: Path | None = None

    def tools(self) -> Sequence[str]:
        is_vhdl = isinstance(self.design.read(self.folder), Entity)
        needed = [*[GHDL] * is_vhdl, *[VERILATOR] * (self.design.simulator != "ghdl"), CXX]
        return [*(tool.version for tool in needed), *super().tools()]

    def recipe(self) -> Recipe:
        recipe = super().recipe()
        return replace(
            recipe,
            include=[*recipe.include, BOARD / "include"],
            flags=[*recipe.flags, *trap_flags(self._uses_clang)],
            link=[*recipe.link, *self._simulation.link()],
            cxx=True,
        )

    def build(self) -> None:
        self._uses_clang = "clang" in self.toolchain.cc.version
        source = self.design.read(self.folder)
        self._simulation = simulation = simulate(
            source, self.design.simulator, traced=bool(self._waveform)
        )
        wires = self.bus.connect(simulation.ports) if self.bus else {}
        pins, loose = self.design.settings(simulation.ports, wires.values())
        self._remarks = [*simulation.remarks]
        if self.bus and loose:
            self._remarks.append(f"Nothing drives its inputs {loose.names}, so they are 0.")
        folders = dict.fromkeys([self.folder, *(file.absolute().parent for file in source.sources)])
        self._board = {
            **pins,
            **(self.bus.settings(wires) if self.bus else {}),
            "DATA": [(folder,) for folder in (*folders, *map(Path.absolute, self.design.include))],
            "HIDES_READS": int(not self._uses_clang),
            "REPLAY_CYCLES": self.design.replay_cycles,
        }
        self._mistranslation = None
        if isinstance(source, Entity) and simulation.verilated:
            scratch = tempfile.mkdtemp(prefix="firstbyte-")
            weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
            self._board["MISTRANSLATION"] = self._mistranslation = Path(scratch, "finding")
        self._reserver = simulation.entity and reserver()
        super().build()

    def command(self) -> list[str]:
        if not (entity := self._simulation.entity):
            return super().command()
        options = [f"--vpi={self.program}", *[f"--vcd={self._waveform}"] * bool(self._waveform)]
        return [*GHDL.command, *entity.simulate("--unbuffered", *options)]

    def load(self, job: Job) -> Runner:
        board = {**self._board, **self._fit(job.model)}
        self.environment = {
            **{f"FIRSTBYTE_BOARD_{name}": _text(value) for name, value in board.items()},
            **({WAVEFORM: str(self._waveform)} if self._waveform else {}),
            **(self._reserver or {}),
        }
        return _Remarking(super().load(job), self._remarks)

    def with_waveform(self, path: Path) -> Target:
        """VHDL's comes from GHDL, which keeps the signals' own names."""
        is_vhdl = isinstance(self.design.read(self.folder), Entity)
        traced = self._with(simulator="ghdl") if is_vhdl else self
        return traced.variant(_waveform=path.absolute())

    def reconsider(self, agrees: Callable[[Target], bool]) -> Opinion | None:
        if self._mistranslation and (opinion := self._doubt_translation(agrees)):
            return opinion
        trusted = self._with(simulator="verilator") if self._mistranslation else self
        for variant, opinion in trusted._explanations(slow=not self._simulation.verilated):
            if agrees(variant):
                # It may be right only because it ran alone.
                return CompiledModel.reconsider(trusted, agrees) or opinion
        return CompiledModel.reconsider(trusted, agrees) if self._simulation.verilated else None

    def _doubt_translation(self, agrees: Callable[[Target], bool]) -> Opinion | None:
        native = self._with(simulator="ghdl")
        if not (finding := self._translators_fault()):
            replay = self._with(simulator="auto", replay_cycles=2**63)
            right_alone = agrees(replay)
            if not (finding := replay._translators_fault()) and right_alone:
                finding = "Its Verilog translation goes wrong only after earlier inputs"
                return Opinion("translator", f"{finding}, so it ran in GHDL's simulator.", native)
        if not finding:
            return None
        ending = "That is the translator's fault, so it ran in GHDL's simulator."
        return Opinion("translator", f"{finding}. {ending}", native)

    def _translators_fault(self) -> str | None:
        path = self._mistranslation
        return path.read_text() if path and path.exists() else None

    def _explanations(self, *, slow: bool) -> Iterator[tuple[Target, Opinion]]:
        if self.bus:
            idle = self.bus.idle_cycles
            for longer in [max(8 * idle, 16), max(32 * idle, 256)][: 1 if slow else 2]:
                finding = (
                    f"depends on timing: it is wrong with {idle} idle cycles between bus accesses, "
                    f"and right with {longer}. Does the driver read a stale status, or not wait?"
                )
                slower = self.variant(bus=structs.replace(self.bus, idle_cycles=longer))
                yield slower, Opinion("timing", finding)
        if self.design.power_up == "junk" and not slow:
            finding = (
                "depends on state that is never reset: it is right if all starts at 0. "
                'If your FPGA guarantees that, set design.power_up = "zero".'
            )
            yield self._with(power_up="zero"), Opinion("unreset", finding)

    def _with(self, **changes: object) -> Self:
        return self.variant(design=structs.replace(self.design, **changes))

    def _fit(self, model: Model) -> dict[str, object]:
        """The settings that depend on the model."""
        size = sum(tensor.nbytes for tensor in model.inputs)
        source = None if self._input_address is None else Span.of(self._input_address, size)
        work = sum(layer.macs + 16 * layer.output.size for layer in model.layers)
        return {
            **memory_map(self._ram, self.bus.span if self.bus else None, source),
            "TIMEOUT": self.design.timeout_cycles or 100_000 + 4 * work,
        }


class _Remarking:
    def __init__(self, runner: Runner, remarks: Sequence[str]) -> None:
        self._runner, self._remarks = runner, remarks
        self.close = getattr(runner, "close")  # noqa: B009 (a Runner need not have one)

    def __call__(self, batch: Batch, trace: Trace) -> None:
        for remark in self._remarks:
            trace.remark(remark)
        self._runner(batch, trace)


def _text(value: object) -> str:
    """As board/board.h reads it: a list is a table, with a row on each line."""
    if isinstance(value, list):
        return "\n".join(" ".join(map(str, row)) for row in value)
    return str(value)
