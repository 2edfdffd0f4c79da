"""What the two kinds of C target share: building, connecting, and a second look at a fault."""

import os
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

from ...protocol import Batch, Job, Opinion, Runner, Target
from ...trace import Trace
from .conditions import ALIGNED
from .connection import Connection, InProcess, Piped
from .recipe import Recipe
from .toolchain import OPTIMISE, Toolchain, host
from .trial import Checks, Trial


class CTarget(Target):
    suspect = "firmware"

    checks = Checks()
    environment: Mapping[str, str] = {}
    """Added to that of the C."""

    bench: ClassVar[str]
    """The file of bench/ that says what a run is."""
    trial: ClassVar[type[Trial]]

    @abstractmethod
    def recipe(self) -> Recipe: ...

    @property
    def toolchain(self) -> Toolchain:
        return host(*OPTIMISE)

    def tools(self) -> Sequence[str]:
        return self.toolchain.versions()

    def in_process(self, recipe: Recipe) -> bool:
        """Whether the worker loads it as a library, rather than running it as a program."""
        return False

    def build(self) -> None:
        self._recipe = recipe = self.recipe()
        self.build_flags = [*recipe.abi, *recipe.flags]
        self._shared, self._pointer_size = self.in_process(recipe), recipe.pointer_size
        bench = "core", "buffers", self.bench, "in_process" if self._shared else "piped"
        self.program = self.link(recipe, recipe.objects(bench))

    def link(self, recipe: Recipe, objects: Sequence[Path]) -> Path:
        return recipe.linked(self.name, objects, shared=self._shared)

    def command(self) -> list[str]:
        toolchain = self._recipe.toolchain
        emulator = toolchain.emulator.command if toolchain.emulator else ()
        return [*emulator, *toolchain.emulator_options, str(self.program)]

    def load(self, job: Job) -> Runner:
        def afresh(batch: Batch, trace: Trace) -> None:
            for index in range(len(batch)):
                with closing(self._start(job)) as trial:
                    trial(batch, trace, [index])

        return afresh if self.checks.restart else self._start(job)

    def variant(self, **attributes: object) -> Self:
        other = copy(self)
        vars(other).update(attributes)
        return other

    def reconsider(self, agrees: Callable[[Target], bool]) -> Opinion | None:
        """A cause is named only if taking it away, and nothing else, makes the difference."""

        def right(**changes: Any) -> bool:
            return agrees(self.variant(checks=replace(self.checks, **changes)))

        if not right(alignment=ALIGNED, restart=True, repeat=False):
            return None
        if not right() and right(alignment=ALIGNED):
            return Opinion("alignment", "it depends on alignment: aligned buffers make it right")
        if right(restart=True) or (right(restart=True, repeat=False) and not right(repeat=False)):
            return Opinion(
                "leftover-state",
                "state is left over: it is right if it starts afresh on each input",
            )
        return None

    def _start(self, job: Job) -> Trial:
        recipe = self._recipe
        connection: Connection
        if self._shared:
            os.environ.update(self.environment)
            connection = InProcess(self.program)
        else:
            connection = Piped(self.command(), recipe.root, self.environment, recipe.sanitize)
        return self.trial(connection, self._pointer_size, job, self.checks)
