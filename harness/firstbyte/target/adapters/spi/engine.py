"""The target that any SPI engine becomes."""

import copy
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ....errors import FirstbyteError
from ....model import Layer, Model
from ....model.layers import Neurons
from ....spi.build import Build
from ....spi.networks import is_native
from ....spi.protocol import BUSY, CONFIG, Op, hex_bytes
from ...protocol import Job, Opinion, Runner, Target
from ...tools import CC
from .driver import compile_driver
from .layout import Layout
from .link import Link, Wiring
from .runner import EngineRunner

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

POLLS = 10_000


class SpiEngine(Target):
    suspect = "protocol, RTL"
    operators = ("dense", "neurons", "slice")
    dtypes = ("int8",)
    architecture = None
    isolates = True

    def __init__(self, wiring: Wiring, sizes: Build, polls: int = POLLS) -> None:
        self.wiring, self.sizes, self.polls = wiring, sizes, polls

    def with_argument(self, argument: str, folder: Path) -> Target:
        settings = [re.fullmatch(r"(\w+)=([0-9]{1,9})", part) for part in argument.split(":")]
        if not all(settings):
            raise FirstbyteError(
                f"{self.name}:{argument} gives no build parameters. "
                f"Write them as in {self.name}:PARALLEL=4:N_INPUTS=64."
            )
        parameters = {setting[1].upper(): int(setting[2]) for setting in settings if setting}
        variant = self._rewired(self.wiring.with_parameters(parameters))
        variant.sizes = self.sizes.changed(parameters)
        return variant

    def with_waveform(self, path: Path) -> Target | None:
        return self._rewired(traced) if (traced := self.wiring.with_waveform(path)) else None

    def declines(self, layer: Layer) -> bool:
        lacking = isinstance(layer, Neurons) and not self.sizes.graphs
        return super().declines(layer) or lacking or not is_native(layer)

    def accept(self, model: Model) -> None:
        layers = [layer for layer in model.layers if not self.declines(layer)]
        if not Layout(layers, self.sizes).tables:
            raise FirstbyteError(
                "it has no layer of the engine's kind: a graph of neurons, if GRAPHS is 1, or a "
                "dense layer with scales of 1, zero points of 0 and int8 biases."
            )

    def networks(self) -> "SearchStrategy[Model]":
        from ....spi.strategies import networks  # Hypothesis is slow to import

        return networks(self.sizes)

    def reconsider(self, agrees: Callable[[Target], bool]) -> Opinion | None:
        if (slower := self.wiring.slowed()) and agrees(self._rewired(slower)):
            return Opinion(
                "spi-timing", "it is right when every count in `timing` is 4 times as long"
            )
        return None

    def tools(self) -> Sequence[str]:
        return [*self.wiring.tools(), CC.version]

    def build(self) -> None:
        self.wiring.build()
        self._driver = compile_driver()

    def load(self, job: Job) -> Runner:
        return EngineRunner(self.connect(job.seed), self._driver, job, self.sizes, self.polls)

    def connect(self, seed: int) -> Link:
        """A link to an engine that is idle, and is the build it was said to be."""
        link = self.wiring.open(seed)
        if problem := self._misfit(link.transfer(Op.READ_CONFIG.frame(then=CONFIG.size))[1:]):
            link.close()
            raise FirstbyteError(problem)
        if not self.wiring.resets:
            for _ in range(self.polls):  # a RESET during a run can wedge the original
                if not link.transfer(Op.STATUS.frame(then=1))[1] & BUSY:
                    break
            link.transfer(Op.RESET.frame())
        return link

    def _misfit(self, config: bytes) -> str | None:
        found, declared = (
            dict(zip(CONFIG.widths, CONFIG.unpack(data[:-1] + bytes([data[-1] & 1])), strict=True))
            for data in (config, self.sizes.config)
        )
        if (found["DATA_WIDTH"], found["VERSION"]) != (8, 1):
            return (
                f"READ_CONFIG got {hex_bytes(config)}, which is not from an 8-bit engine of "
                "version 1. Check the pins, the reset's polarity and SCLK's timing."
            )
        if names := [name for name in found if found[name] != declared[name]]:
            says, has = (", ".join(f"{n} = {of[n]}" for n in names) for of in (found, declared))
            return f"READ_CONFIG says {says}, but its `build` has {has}. Make the two agree."
        return None

    def _rewired(self, wiring: Wiring) -> "SpiEngine":
        variant = copy.copy(self)
        variant.wiring = wiring
        return variant
