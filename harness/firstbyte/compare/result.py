"""What a check found, as plain data. Its JSON has exactly these fields."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from .closeup import Closeup

VERSION = 1

Verdict = Literal["diverged", "failed", "incomplete", "equal"]

Reason = Literal[
    "missing",
    "failed",
    "stopped",
    "unselected",
    "unsupported",
    "unisolated",
    "unpicked",
    "unrequested",
    "inputless",
]
UNDECLARED: tuple[Reason, ...] = ("missing", "failed", "stopped", "unisolated", "inputless")
"""Gaps that neither the user nor the target declared. They rule out a pass."""


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=["diverged", "failed", "incomplete", "equal"].index)


class Divergence(Struct, frozen=True):
    """A layer's first differing byte: the lowest offset on the earliest input that differs."""

    input: str
    input_number: int
    layer: str
    offset: int
    index: tuple[int, ...]
    a: int
    b: int
    bytes_differing: int
    """In this layer, on this input."""
    classes: tuple[int, int] | None
    """Each target's class for this input. None if one is unknown, or layers were isolated."""
    class_changed: bool | None
    element: str | None
    """The value's name, in a layer that names them."""


class LayerComparison(Struct, frozen=True):
    layer: str
    """A layer, or "class"."""
    inputs_compared: int
    inputs_differing: int
    bytes_compared: int
    bytes_differing: int
    exact_match: float
    """The share of the compared values that are equal; 1 if none were compared."""
    mean_absolute_deviation: float
    largest_deviation: int
    first: Divergence | None


class Gap(Struct, frozen=True):
    """A layer that was not compared on some inputs."""

    layer: str
    target: str | None
    """None if the gap is the whole run's."""
    reason: Reason
    inputs: int
    first_input: str


class Cause(Struct, frozen=True):
    id: str
    target: str
    finding: str
    fix: str | None = None
    layer: str | None = None
    bytes_reproduced: int = 0
    """By replaying the fault. 0 if the target's adapter established it in another way."""


class Shrunk(Struct, frozen=True):
    path: str | None
    """None if it could not be saved."""
    macs: int
    summary: str


class Boundary(Struct, frozen=True):
    """How many of a requantizer's steps the aimed inputs reached, on both sides."""

    layer: str
    targets: list[str]
    alone: bool
    """Whether the layer ran alone, rather than within the whole model."""
    inputs: int
    steps: int
    steps_hit: int


class Fuzzing(Struct, frozen=True):
    networks: int
    operators: dict[str, int]
    """The layers that were compared, by operator."""
    arithmetics: dict[str, int]
    """Networks, by arithmetic."""
    left_out: list[str]


class Pair(Struct, frozen=True):
    a: str
    b: str
    verdict: Verdict
    bytes_compared: int
    bytes_differing: int
    not_compared: list[Gap]
    first: Divergence | None
    classes_changed: int | None
    """Inputs on which the class differs. None if no classes could be compared."""
    layers: list[LayerComparison]
    causes: list[Cause] = []
    """Several for one target and layer are alternatives, which nothing could tell apart."""
    pattern: str | None = None
    """If no known fault explains the first divergence: what the differences look like."""
    working: list[str] = []
    """The reference's arithmetic for the first value that differs."""
    shrunk: Shrunk | None = None
    closeup: Closeup | None = None


class Failure(Struct, frozen=True):
    kind: Literal["crashed", "hung", "failed"]
    detail: str
    input: str | None
    input_number: int | None
    last_layer: str | None
    """The last that it completed on that input."""
    output: str
    cause: str | None
    """The kind of fault, if the target's adapter established it."""

    def sentence(self, target: str) -> str:
        progress = f"after {self.last_layer}" if self.last_layer else "with no layer complete"
        place = f" on {self.input}, {progress}" if self.input else ""
        return f"{target} {self.kind}{place}: {self.detail}."


class Blame(Struct, frozen=True):
    part: str
    layers: list[str]
    """Where it differs from the reference although the rung below does not."""
    untested: dict[str, str]
    """Rungs just below that were not compared there, and so may be at fault, with their parts."""


class Record(Struct, frozen=True):
    """How a target fared against the reference under its own arithmetic: all that blame needs."""

    rung: str
    part: str
    arithmetic: str
    below: dict[str, str]
    """The rungs that it builds on, nearest first, with their parts."""
    layers: list[LayerComparison]
    failed: bool

    @property
    def differing(self) -> list[int]:
        return [column for column, layer in enumerate(self.layers) if layer.first]


class Accuracy(Struct, frozen=True):
    inputs: int
    """Those for which it gave a class."""
    top1: float
    top5: float | None
    """None unless it showed the model's output."""


class TargetReport(Struct, frozen=True):
    name: str
    arithmetic: str
    tools: list[str]
    architecture: str | None
    remarks: list[str]
    isolated: bool
    hardware_layers: list[str]
    """Layers that ran on an accelerator, or on its model, rather than in firmware."""
    cycles: dict[str, int]
    """Mean clock cycles an input, for each layer that has them."""
    leaves_reference_at: str | None
    failure: Failure | None
    accuracy: Accuracy | None
    damage: str | None
    """The first of its results that could not be read, and why."""
    blame: Blame | None
    flags: list[str] = []
    """Those that its C was compiled with."""
    record: Record | None = None
    """Only in a shard, as suspects are named anew when shards are joined."""


class Result(Struct, frozen=True, kw_only=True):
    """True only if the verdict is "equal", so that `assert firstbyte.check(...)` can fail."""

    version: int = VERSION
    verdict: Verdict
    suspects: list[str]
    model: str
    judged: bool
    """Whether there was a reference, without which no suspect or cause can be named."""
    notes: list[str]
    seed: int
    isolate: bool
    inputs_from: str
    shard: tuple[int, int] | None
    """Which part of those inputs were taken, from 1, and of how many."""
    inputs: int
    inputs_run: int
    targets: list[TargetReport]
    pairs: list[Pair]
    boundaries: list[Boundary] = []
    fuzzing: Fuzzing | None = None
    command: str | None = None
    """What runs it again, whole, if it came from the command line or from pytest."""

    def __bool__(self) -> bool:
        return self.verdict == "equal"

    @property
    def shows_a_fault(self) -> bool:
        """It may be no pass and yet show none, if the targets declined all that there was."""
        reasons = {gap.reason for pair in self.pairs for gap in pair.not_compared}
        return self.verdict in ("diverged", "failed") or not reasons.isdisjoint(UNDECLARED)

    def __repr__(self) -> str:
        first = next((pair.first for pair in self.pairs if pair.first), None)
        place = f" at {first.input}, {first.layer}, byte {first.offset}" if first else ""
        suspects = f"; suspect {', '.join(self.suspects)}" if self.suspects else ""
        return f"<Result {self.verdict}{place}{suspects}>"
