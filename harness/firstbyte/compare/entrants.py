"""Who takes part in a run: each target under its arithmetic, and the references that judge them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import FirstbyteError, about, users_code
from ..model import CLASS, Model
from ..reference import ARITHMETICS, find_arithmetic
from ..target import Target, registry
from ..target.protocol import REFERENCE

DEFAULT_TARGETS = (REFERENCE, "c")


@dataclass(frozen=True, eq=False)
class Entrant:
    label: str
    """As the user wrote it."""
    target: Target
    arithmetic: str
    declined: frozenset[str]
    """The stages that it does not support."""

    @property
    def is_reference(self) -> bool:
        return self.target.name == REFERENCE

    @cached_property
    def tools(self) -> list[str]:
        with about(f"{self.label} cannot be built"), users_code():
            return list(self.target.tools())

    def build(self) -> None:
        _ = self.tools  # a missing tool is an error before anything runs
        with about(f"{self.label} cannot be built"), users_code():
            self.target.build()


@dataclass(frozen=True)
class Spec:
    """NAME[:ARGUMENT][@ARITHMETIC], with the folder at which a relative path in it starts."""

    text: str
    folder: Path = Path()


TargetSource = str | Spec | Target


def enter(source: TargetSource, model: Model, arithmetic: str) -> Entrant:
    if isinstance(source, str | Spec):
        spec = Spec(source) if isinstance(source, str) else source
        label, (target, own) = spec.text, _resolve(spec)
        arithmetic = own or arithmetic
    else:
        registry.validate(source, "A target")
        label, target = source.name, source

    find_arithmetic(arithmetic)
    if target.arithmetics is not None and arithmetic not in target.arithmetics:
        raise FirstbyteError(
            f"{label} has no {arithmetic} arithmetic. It has: {', '.join(target.arithmetics)}."
        )
    declined = {layer.name for layer in model.layers if target.declines(layer)}
    if len(declined) == len(model.layers):
        raise FirstbyteError(
            f"{label} supports no layer of {model.name}, so there is nothing to compare. "
            "`firstbyte targets` lists what it supports."
        )
    if model.outputs[0] in declined:
        declined.add(CLASS)
    return Entrant(label, target, arithmetic, frozenset(declined))


def enter_all(sources: Sequence[TargetSource], model: Model, arithmetic: str) -> list[Entrant]:
    """The targets to compare. A lone one is compared with the reference."""
    entrants = [enter(source, model, arithmetic) for source in sources]
    if len(entrants) == 1 and not entrants[0].is_reference:
        entrants.insert(0, enter(REFERENCE, model, arithmetic))
    if len(entrants) < 2:
        raise FirstbyteError("There is nothing to compare. Name two targets or more, as in ref,c.")
    labels = [entrant.label for entrant in entrants]
    for label in labels:
        if labels.count(label) > 1:
            raise FirstbyteError(f"The target {label} is named twice.")
    for entrant in entrants:
        rungs_below(entrant, entrants)  # a broken ladder should not wait for a divergence to show
    return entrants


def rungs_below(entrant: Entrant, entrants: Iterable[Entrant]) -> list[Target]:
    """What a target builds on, nearest first, whether in the run or not. The reference aside."""
    in_run = {each.target.name: each.target for each in entrants}
    ladder = {entrant.target.name: entrant.target}
    name = entrant.target.builds_on
    while name != REFERENCE:
        if name in ladder:
            raise FirstbyteError(f"These targets build on one another: {', '.join(ladder)}.")
        ladder[name] = in_run.get(name) or registry.find(name)
        name = ladder[name].builds_on
    return list(ladder.values())[1:]


def judges(entrants: Sequence[Entrant], model: Model, arithmetic: str) -> dict[str, Entrant]:
    """A reference for each arithmetic in the run, asked for or not: blame needs it."""
    present = {e.arithmetic: e for e in entrants if e.is_reference}
    return {
        name: present.get(name) or enter(f"{REFERENCE}@{name}", model, name)
        for name in dict.fromkeys([arithmetic, *(entrant.arithmetic for entrant in entrants)])
    }


def split_names(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _resolve(spec: Spec) -> tuple[Target, str | None]:
    text, at, arithmetic = spec.text.rpartition("@")
    if not at or (":" in text and arithmetic not in ARITHMETICS):  # a path may hold an @
        text, arithmetic = spec.text, ""
    name, colon, argument = text.partition(":")
    target = registry.find(name)
    return target.with_argument(argument, spec.folder) if colon else target, arithmetic or None
