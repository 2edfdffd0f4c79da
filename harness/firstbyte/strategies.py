"""Hypothesis strategies for valid networks, and inputs for them, that tend to break ports."""

from collections.abc import Collection

from hypothesis import strategies as st

from .compare.entrants import Targets
from .diagnose.case import Case
from .diagnose.generate.networks import cases_of, cases_within
from .diagnose.generate.scope import built, shared_scope
from .errors import FirstbyteError
from .formats.models import ModelSource, load
from .model import Array, Model
from .target.pool import Pool

__all__ = ["Case", "cases", "inputs", "networks"]


def cases(
    targets: Targets | None = None,
    *,
    arithmetic: str | None = None,
    operators: Collection[str] | None = None,
    overflow: bool = True,
    max_layers: int = 4,
    count: int = 2,
) -> st.SearchStrategy[Case]:
    """A network with `count` inputs, within what all the targets declare.

    Its scales and biases are fitted to those inputs, so that few outputs saturate and many lie
    beside a step of their requantizer. Without `overflow`, no value can leave 32 bits.
    """
    if min(max_layers, count) < 1:
        raise FirstbyteError("A case needs at least one layer and one input.")

    def once_built() -> st.SearchStrategy[Case]:
        with Pool() as pool:
            named = [] if targets is None else built(targets, pool)
        for each in named:
            if each.target.fixed_model:
                raise FirstbyteError(
                    f"{each.label} runs one fixed model. Generate its inputs with inputs(model)."
                )
            if (family := each.target.networks()) is not None:
                return cases_of(family, count)
        return cases_within(shared_scope(named, arithmetic, operators, overflow), max_layers, count)

    return st.deferred(once_built)  # not while a test module is imported


def networks(
    targets: Targets | None = None,
    *,
    arithmetic: str | None = None,
    operators: Collection[str] | None = None,
    overflow: bool = True,
    max_layers: int = 4,
) -> st.SearchStrategy[Model]:
    """The models of `cases` alone."""
    drawn = cases(
        targets,
        arithmetic=arithmetic,
        operators=operators,
        overflow=overflow,
        max_layers=max_layers,
    )
    return drawn.map(lambda case: case.model)


def inputs(model: ModelSource, *, count: int = 2) -> st.SearchStrategy[dict[str, Array]]:
    """Codes by input name, batch first: uniform, small, sparse, or at the ends of their range."""
    return cases_of(st.just(load(model)), count).map(lambda case: case.inputs)
