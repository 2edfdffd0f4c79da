"""What an implementation of a network offers the harness."""

import platform
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import FirstbyteError
from ..model import Array, Layer, Model
from .trace import Trace

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from ..formats.inputs import Inputs

REFERENCE = "ref"
"""The target at the foot of every ladder."""


@dataclass(frozen=True)
class Job:
    model: Model
    layers: Sequence[Layer]
    """The model's layers that the target supports, in order. The rest arrive in `Batch.given`."""
    arithmetic: str
    seed: int


@dataclass(frozen=True)
class Batch:
    names: Sequence[str]
    given: Mapping[str, Array]
    """Codes by tensor name, batch first: the model's inputs, and any layers that the reference
    supplies. Whatever reads a tensor takes it from here, if it is here."""

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: slice) -> "Batch":
        return Batch(self.names[rows], {name: codes[rows] for name, codes in self.given.items()})


Runner = Callable[[Batch, Trace], None]
"""Runs a batch, and records each layer in the trace as soon as it is done. If it has a
`close` method, that is called before its worker loads another model."""


@dataclass(frozen=True)
class Opinion:
    """What a suspect found on a second look."""

    id: str
    finding: str
    stand_in: "Target | None" = None
    """A target to run in its place, if the fault lies in how it was run. Else it is the cause."""


class Target(ABC):
    """Subclass this, set `name`, and write `load`. The other declarations are optional."""

    name: str
    description: str = ""

    builds_on: str = REFERENCE
    """The rung below on the ladder: the target whose faults this one inherits."""
    suspect: str = "port"
    """What is to blame when this is the lowest rung that differs from the reference."""

    operators: Collection[str] | None = None
    dtypes: Collection[str] | None = None
    arithmetics: Collection[str] | None = None
    """What it supports. None means all."""
    fixed_model: bool = False
    """Whether it has one model built in, so that it can run no generated or shrunk one."""
    layers: Collection[str] | None = None
    """The layers that it shows, if the user declared that these are not all."""
    own_arithmetic: str | None = None
    """For a runtime that always computes its own way: the arithmetic that describes it."""
    architecture: str | None = platform.machine()
    """What its code runs on, if that is known."""
    build_flags: Sequence[str] = ()
    """For the report: what `build` compiled it with."""
    isolates: bool = False
    """Whether each layer reads from `Batch.given`, so that it can be tested alone."""
    exclusive: bool = False
    """Whether only one copy may run at a time, as on a board."""
    foreign: bool = True
    """Whether it runs in a worker process, where it can crash or hang without harm."""

    def with_argument(self, argument: str, folder: Path) -> "Target":
        """The target that NAME:ARGUMENT stands for. Relative paths start at `folder`."""
        raise FirstbyteError(f"The target {self.name} takes no ':{argument}'.")

    def declines(self, layer: Layer) -> bool:
        types = {tensor.dtype for tensor in (*layer.inputs, layer.output)}
        return (self.operators is not None and layer.op not in self.operators) or (
            self.dtypes is not None and not types <= set(self.dtypes)
        )

    def avoids(self, layer: Layer) -> bool:
        """Whether to keep a layer out of generated networks, as one with no defined result."""
        return self.declines(layer)

    def accept(self, model: Model) -> None:  # noqa: B027 (optional)
        """Raise FirstbyteError if it cannot run this model at all."""

    def reconsider(self, agrees: Callable[["Target"], bool]) -> Opinion | None:
        """Called on a suspect. `agrees` says whether a variant is right where this went wrong."""
        return None

    def networks(self) -> "SearchStrategy[Model] | None":
        """If it runs only a family of its own: the Hypothesis strategy that generates those."""
        return None

    def with_waveform(self, path: Path) -> "Target | None":
        """If it is simulated: a copy that also writes what it does to this .vcd file."""
        return None

    def expect(self, inputs: "Inputs", layers: Sequence[str] | None) -> None:  # noqa: B027
        """Told the run's inputs and chosen layers, so that a recording can match its cases."""

    def recorded_cases(self) -> Sequence[str]:
        """If it only replays results, the names of the inputs that it has them for."""
        return ()

    def recorded_inputs(self, model: Model) -> "Inputs | None":
        """Those inputs, as far as it holds them."""
        return None

    def tools(self) -> Sequence[str]:
        """The versions of the tools that it needs. Raises FirstbyteError if one is missing."""
        return ()

    def build(self) -> None:  # noqa: B027 (optional)
        """Compile what is needed, before the target is copied to its worker."""

    @abstractmethod
    def load(self, job: Job) -> Runner:
        """Get ready to run a model."""
