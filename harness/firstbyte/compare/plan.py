"""The settings of a run, checked before anything starts."""

import operator
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from ..errors import FirstbyteError, unknown
from ..formats.inputs import (
    Inputs,
    InputSource,
    LabelSource,
    from_bundle,
    from_seed,
    open_inputs,
    read_labels,
)
from ..formats.models import ModelSource, load
from ..model import Array, Model
from .entrants import Entrant, Targets, enter_all, judges, split_names

TIMEOUT = 30.0
SLOWEST_MACS_A_SECOND = 1e7
DEFAULT_RANDOM = 16


@dataclass(frozen=True)
class Plan:
    model: Model
    inputs: Inputs
    entrants: Sequence[Entrant]
    """Those that the user asked for."""
    judges: Mapping[str, Entrant]
    """The reference under each arithmetic."""
    arithmetic: str
    """That of the run as a whole. Its judge feeds isolated layers."""
    seed: int
    timeout: float | None = None
    _: KW_ONLY
    layers: Sequence[str] | None = None
    """Those to compare, if not all."""
    labels: Array | None = None
    isolate: bool = False
    fail_fast: bool = False
    jobs: int = 1
    cluster: str | None = None
    """A Dask scheduler's address."""
    shard: tuple[int, int] | None = None
    """Which part of the inputs these are, from 1, and of how many."""
    inputless: Collection[str] = ()
    """A dump's cases that would have been run, had their inputs been there."""
    first_against_rest: bool = False
    """Whether to leave out the pairs that the first entrant is not in."""

    def __post_init__(self) -> None:
        if self.timeout is not None and not self.timeout > 0:
            raise FirstbyteError(f"The timeout must be above 0 seconds, not {self.timeout}.")
        if self.jobs < 1:
            raise FirstbyteError(f"The number of jobs must be 1 or more, not {self.jobs}.")
        for entrant in self.entrants:
            if (self.jobs > 1 or self.cluster) and entrant.target.exclusive:
                raise FirstbyteError(
                    f"Only one copy of {entrant.label} can run. Use one job, here."
                )
        if self.isolate and not self.judges:
            raise FirstbyteError(f"The reference cannot run {self.model.name}, to isolate layers.")
        if self.layers is not None and not self.layers:
            raise FirstbyteError(
                "The choice of layers names no layer, so there is nothing to compare."
            )
        names = [layer.name for layer in self.model.layers]
        for name in self.layers or ():
            if name not in names:
                raise unknown("layer", name, names)

    def wanted(self, entrant: Entrant | None = None) -> Array:
        """Mark the stages to compare. The class goes with the output that it is picked from."""
        names = [*(layer.name for layer in self.model.layers), self.model.outputs[0]]
        shown = entrant.target.layers if entrant else None
        subsets = [subset for subset in (self.layers, shown) if subset is not None]
        return np.array([all(name in subset for subset in subsets) for name in names])

    @property
    def time_limit(self) -> float:
        """For one layer. By default it grows with the largest, lest slow be taken for hung."""
        largest = max(layer.macs for layer in self.model.layers)
        return self.timeout or max(TIMEOUT, round(largest / SLOWEST_MACS_A_SECOND))

    @property
    def everyone(self) -> list[Entrant]:
        """Each after whoever feeds it."""
        return list(dict.fromkeys([*self.judges.values(), *self.entrants]))

    def feeder(self, entrant: Entrant) -> Entrant | None:
        """The reference that supplies layers to an entrant, if any does."""
        if self.isolated(entrant):
            feeder = self.judges[self.arithmetic]
            return None if feeder is entrant else feeder
        return self.judges.get(entrant.arithmetic) if entrant.declined else None

    def isolated(self, entrant: Entrant) -> bool:
        return self.isolate and entrant.target.isolates

    def for_case(
        self, model: Model, inputs: InputSource, entrants: Sequence[Entrant], **settings: Any
    ) -> "Plan":
        """For a closer look at some of the entrants, each under the arithmetic that it has here."""
        inherited: dict[str, Any] = {
            "seed": self.seed,
            "arithmetic": self.arithmetic,
            "timeout": self.timeout,
            "layers": self.layers if model is self.model else None,
        }
        return make_plan(model, inputs, [each.named for each in entrants], **inherited | settings)


def make_plan(
    source: ModelSource,
    inputs: InputSource | None,
    targets: Targets,
    *,
    labels: LabelSource | None = None,
    random: int | None = None,
    seed: int = 0,
    arithmetic: str | None = None,
    layers: str | Sequence[str] | None = None,
    shard: str | None = None,
    **settings: Any,
) -> Plan:
    """Look up what the user named. `settings` are fields of the plan, which pass as they are."""
    model = load(source, seed=seed)
    layers = split_names(layers) if isinstance(layers, str) else layers
    arithmetic = arithmetic or model.arithmetic
    entrants = enter_all(targets, model, arithmetic)
    if all(entrant.arithmetic != arithmetic for entrant in entrants):
        arithmetic = entrants[0].arithmetic
    chosen = choose_inputs(model, inputs, random, seed, entrants, layers)
    classes = next(layer.output.size for layer in model.layers if layer.name == model.outputs[0])
    plan = Plan(
        model=model,
        inputs=chosen,
        entrants=entrants,
        judges=judges(entrants, model, arithmetic),
        arithmetic=arithmetic,
        seed=seed,
        layers=layers,
        labels=None if labels is None else read_labels(labels, chosen, classes),
        inputless=_cases_beyond(chosen, entrants) if inputs is None and random is None else (),
        **settings,
    )
    return plan if shard is None else _shard(plan, shard)


def _cases_beyond(inputs: Inputs, entrants: Sequence[Entrant]) -> set[str]:
    return {name for entrant in entrants for name in entrant.cases_beyond(inputs)}


def _shard(plan: Plan, text: str) -> Plan:
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text.strip())
    if not match or not 1 <= (part := int(match[1])) <= (parts := int(match[2])):
        raise FirstbyteError(f"A shard is I/N, with I from 1 to N, not {text!r}.")
    count = plan.inputs.count
    if parts > count:
        raise FirstbyteError(f"{count:,} inputs cannot be split into {parts:,} shards.")
    rows = range((part - 1) * count // parts, part * count // parts)
    return replace(
        plan,
        inputs=plan.inputs.subset(rows),
        labels=None if plan.labels is None else plan.labels[rows.start : rows.stop],
        shard=(part, parts),
        inputless=plan.inputless if part == 1 else (),  # so that they are counted once
    )


def choose_inputs(
    model: Model,
    source: InputSource | None,
    random: int | None,
    seed: int,
    entrants: Sequence[Entrant] = (),
    layers: Sequence[str] | None = None,
) -> Inputs:
    """What was asked for; else a dump's own inputs, a demo model's images, or random codes."""
    inputs = _find_inputs(model, source, random, seed, entrants)
    for entrant in entrants:
        entrant.target.expect(inputs, layers)
    return inputs


def _find_inputs(
    model: Model,
    source: InputSource | None,
    random: int | None,
    seed: int,
    entrants: Sequence[Entrant],
) -> Inputs:
    if seed < 0:
        raise FirstbyteError(f"The seed must be 0 or more, not {seed}.")
    if source is not None and random is not None:
        raise FirstbyteError("Give inputs or a number of random ones, not both.")
    if source is not None:
        return open_inputs(model, source)
    if random is not None:
        return from_seed(model, operator.index(random), seed)
    recorded = [inputs for each in entrants if (inputs := each.target.recorded_inputs(model))]
    if recorded:
        return max(recorded, key=lambda inputs: inputs.count)
    for entrant in entrants:
        if entrant.target.recorded_cases():
            raise FirstbyteError(
                f"{entrant.label} does not hold its inputs. Add them, or name them with --inputs."
            )
    return from_bundle(model) or from_seed(model, DEFAULT_RANDOM, seed)


def load_inputs(
    model: ModelSource,
    source: InputSource | None = None,
    *,
    random: int | None = None,
    seed: int = 0,
) -> dict[str, Array]:
    """The codes that a check would run, by input name and batch first."""
    inputs = choose_inputs(load(model, seed=seed), source, random, seed)
    return inputs.read(0, inputs.count)
