"""What may be generated for a set of targets."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...compare.entrants import Named, Targets, resolve_all
from ...errors import FirstbyteError, about, unknown, users_code
from ...model import Layer
from ...model.layers import OPERATORS
from ...model.tensor import DTYPES
from ...reference import ARITHMETICS, find_arithmetic
from ...reference.overflow import can_overflow
from ...target.pool import Pool


@dataclass(frozen=True)
class Scope:
    targets: Sequence[Named]
    operators: Sequence[str]
    dtypes: Sequence[str]
    arithmetics: Sequence[str]
    overflow: bool

    def admits(self, layer: Layer, arithmetic: str) -> bool:
        if not self.overflow and can_overflow(layer):
            return False
        for each in self.targets:
            with about(each.label), users_code():
                if each.target.avoids(layer):
                    return False
        # Where a rule is only a guess at what a runtime does, a difference would prove nothing.
        guessed = any(each.target.own_arithmetic for each in self.targets)
        return not guessed or find_arithmetic(arithmetic).is_pinned(layer)


def built(targets: Targets, pool: Pool) -> list[Named]:
    """A target may know what it supports only once it is built."""
    named = resolve_all(targets)
    for each in named:
        with about(f"{each.label} cannot be built"), users_code():
            pool.build(each.target)
    return named


def shared_scope(
    targets: Sequence[Named],
    arithmetic: str | None = None,
    operators: Collection[str] | None = None,
    overflow: bool = True,
) -> Scope:
    """What all of the targets declare, narrowed by the user's choices."""

    def shared(kind: str, every: Collection[str], chosen: Collection[str] | None) -> list[str]:
        for name in chosen or ():
            if name not in every:
                raise unknown(kind, name, every)
        names = [name for name in every if chosen is None or name in chosen]
        for each in targets:
            declared = getattr(each.target, f"{kind}s")
            if declared is None or (kind == "arithmetic" and each.arithmetic):
                continue
            if not set(names) & set(declared):
                raise FirstbyteError(
                    f"No {kind} suits every target: {each.label} has {', '.join(declared)}, "
                    f"and none of {', '.join(names)}."
                )
            names = [name for name in names if name in declared]
        return names

    # A target that is tied to one arithmetic sets it for the rest.
    tied = [each.arithmetic or each.target.own_arithmetic for each in targets]
    arithmetic = arithmetic or next(filter(None, tied), None)
    return Scope(
        targets,
        shared("operator", OPERATORS, operators),
        shared("dtype", DTYPES, None),
        shared("arithmetic", ARITHMETICS, [arithmetic] if arithmetic else None),
        overflow,
    )
