"""Who takes part in a run: each target under its arithmetic, and the references that judge them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import FirstbyteError, about, unknown, users_code
from ..formats import config
from ..formats.inputs import Inputs
from ..model import CLASS, Model
from ..reference import ARITHMETICS, find_arithmetic
from ..target import Target, registry
from ..target.pool import Pool
from ..target.protocol import REFERENCE

DEFAULT_TARGETS = (REFERENCE, "c")


@dataclass(frozen=True)
class Spec:
    """NAME[:ARGUMENT][@ARITHMETIC], with the folder where paths and firstbyte.toml are sought."""

    text: str
    folder: Path = Path()


@dataclass(frozen=True)
class Named:
    """A target that has been looked up, for any model."""

    label: str
    """As the user wrote it."""
    target: Target
    arithmetic: str | None = None
    """The one after its @."""
    folder: Path = Path()


TargetSource = str | Spec | Named | Target
Targets = str | Target | Sequence[TargetSource]


@dataclass(frozen=True, eq=False)
class Entrant:
    """A target, for one model."""

    label: str
    target: Target
    arithmetic: str
    declined: frozenset[str]
    """The stages that it does not support."""
    folder: Path

    @property
    def is_reference(self) -> bool:
        return self.target.name == REFERENCE

    @property
    def named(self) -> Named:
        """For entering it on another model."""
        return Named(self.label, self.target, self.arithmetic, self.folder)

    def cases_beyond(self, inputs: Inputs) -> list[str]:
        """If it is a recording: the cases that it holds, and these inputs do not."""
        if not (cases := self.target.recorded_cases()):
            return []
        names = set(map(inputs.name, range(inputs.count)))
        return [case for case in cases if case not in names]

    def tools(self, pool: Pool) -> list[str]:
        with about(f"{self.label} cannot be built"), users_code():
            return pool.tools(self.target)

    def build(self, pool: Pool) -> None:
        with about(f"{self.label} cannot be built"), users_code():
            pool.build(self.target)


def resolve(source: TargetSource) -> Named:
    if isinstance(source, Named):
        return source
    if not isinstance(source, str | Spec):
        registry.validate(source, "A target")
        return Named(source.name, source)
    spec = Spec(source) if isinstance(source, str) else source
    config.add_extensions(spec.folder)
    text, at, arithmetic = spec.text.rpartition("@")
    if not at or (":" in text and arithmetic not in ARITHMETICS):  # a path may hold an @
        text, arithmetic = spec.text, ""
    name, colon, argument = text.partition(":")
    target = registry.find(name, spec.folder)
    if colon:
        target = target.with_argument(argument, spec.folder)
    return Named(spec.text, target, arithmetic or None, spec.folder)


def resolve_all(targets: Targets) -> list[Named]:
    """The targets to compare. A lone one is compared with the reference."""
    sources = split_names(targets) if isinstance(targets, str) else targets
    named = [resolve(source) for source in ([sources] if isinstance(sources, Target) else sources)]
    if len(named) == 1 and named[0].label != REFERENCE:
        named.insert(0, resolve(REFERENCE))
    if len(named) < 2:
        raise FirstbyteError("There is nothing to compare. Name two targets or more, as in ref,c.")
    labels = [each.label for each in named]
    for label in labels:
        if labels.count(label) > 1:
            raise FirstbyteError(f"The target {label} is named twice.")
    return named


def enter(source: TargetSource, model: Model, arithmetic: str) -> Entrant:
    named = resolve(source)
    label, target, arithmetic = named.label, named.target, named.arithmetic or arithmetic
    find_arithmetic(arithmetic)
    if target.arithmetics is not None and arithmetic not in target.arithmetics:
        raise FirstbyteError(
            f"{label} has no {arithmetic} arithmetic. It has: {', '.join(target.arithmetics)}."
        )
    with about(f"{label} cannot run {model.name}"), users_code():
        target.accept(model)
    names = [layer.name for layer in model.layers]
    for name in set(target.layers or ()) - set(names):
        raise FirstbyteError(f"In the layers of {label}: {unknown('layer', name, names)}")
    declined = {layer.name for layer in model.layers if target.declines(layer)}
    if len(declined) == len(model.layers):
        raise FirstbyteError(
            f"{label} supports no layer of {model.name}, so there is nothing to compare. "
            "`firstbyte targets` lists what it supports."
        )
    if model.outputs[0] in declined:
        declined.add(CLASS)
    return Entrant(label, target, arithmetic, frozenset(declined), named.folder)


def enter_all(targets: Targets, model: Model, arithmetic: str) -> list[Entrant]:
    named = resolve_all(targets)
    find_arithmetic(arithmetic)
    chosen = {each.arithmetic for each in named}

    def default(target: Target) -> str:
        """A runtime is judged under its own arithmetic, if the user gave another target that."""
        own = target.own_arithmetic
        return own if own and own in chosen else arithmetic

    entrants = [enter(each, model, default(each.target)) for each in named]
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
        ladder[name] = in_run.get(name) or registry.find(name, entrant.folder)
        name = ladder[name].builds_on
    return list(ladder.values())[1:]


def judges(entrants: Sequence[Entrant], model: Model, arithmetic: str) -> dict[str, Entrant]:
    """A reference for each arithmetic in the run, asked for or not: blame needs it."""
    if model.opaque:
        return {}
    present = {e.arithmetic: e for e in entrants if e.is_reference}
    return {
        name: present.get(name) or enter(f"{REFERENCE}@{name}", model, name)
        for name in dict.fromkeys([arithmetic, *(entrant.arithmetic for entrant in entrants)])
    }


def split_names(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]
