"""Running one target for its own sake: to arrays, or to golden files."""

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from ..errors import FirstbyteError, TargetFailure, about
from ..formats import golden as golden_folder
from ..formats.inputs import InputSource
from ..formats.models import ModelSource, load
from ..model import CLASS, Array
from ..target.pool import Pool
from ..target.protocol import REFERENCE
from .entrants import Entrant, TargetSource, enter, judges
from .plan import Plan, choose_inputs
from .stream import Chunk, stream


def run(
    model: ModelSource,
    inputs: InputSource | None = None,
    *,
    target: TargetSource = REFERENCE,
    random: int | None = None,
    seed: int = 0,
    arithmetic: str | None = None,
    timeout: float | None = None,
) -> dict[str, Array]:
    """Each layer's codes by name, batch first. Layers that the target declines are left out."""
    plan = _plan(model, inputs, target, random, seed, arithmetic, timeout)
    layers: dict[str, Array] = {}
    with closing(_results(plan)) as results:
        for chunk, values in results:
            values.pop(CLASS, None)
            for name, codes in values.items():
                if not chunk.start:
                    shape = plan.inputs.count, *codes.shape[1:]
                    with about(f"{name} of every input", MemoryError, ValueError):
                        layers[name] = np.empty(shape, codes.dtype)
                layers[name][chunk.start : chunk.stop] = codes
    return layers


def golden(
    model: ModelSource,
    out: str | os.PathLike[str],
    inputs: InputSource | None = None,
    *,
    target: TargetSource = REFERENCE,
    random: int | None = None,
    seed: int = 0,
    arithmetic: str | None = None,
    timeout: float | None = None,
    format: str = "bin",
    overwrite: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> int:
    """Write a golden folder, whole or not at all, and return the number of cases.

    `format` is bin, npy, hex, h or txt.
    `progress` gets the number of cases written, and their total.
    """
    plan = _plan(model, inputs, target, random, seed, arithmetic, timeout)
    results = _results(plan)

    def cases() -> Iterator[tuple[str, dict[str, Array]]]:
        for chunk, values in results:
            tensors = {**chunk.batch.given, **values}
            for row, name in enumerate(chunk.batch.names):
                yield name, {key: array[row] for key, array in tensors.items()}
            if progress:
                progress(chunk.stop, plan.inputs.count)

    with closing(results):
        golden_folder.write(Path(out), plan.model, cases(), overwrite, format)
    return plan.inputs.count


def _plan(
    source: ModelSource,
    inputs: InputSource | None,
    target: TargetSource,
    random: int | None,
    seed: int,
    arithmetic: str | None,
    timeout: float | None,
) -> Plan:
    model = load(source, seed=seed)
    entrant = enter(target, model, arithmetic or model.arithmetic)
    chosen = choose_inputs(model, inputs, random, seed, [entrant])
    feeders = judges([entrant], model, entrant.arithmetic) if entrant.declined else {}
    return Plan(model, chosen, [entrant], feeders, entrant.arithmetic, seed, timeout)


def _results(plan: Plan) -> Generator[tuple[Chunk, dict[str, Array]], None, None]:
    """Each chunk with the target's stages, all of which must be there but for the class."""
    (entrant,) = plan.entrants
    wanted, given = plan.wanted(entrant), dict[str, bool]()
    with Pool() as pool, closing(stream(plan, pool)) as chunks:
        for chunk in chunks:
            outcome, count = chunk.outcomes[entrant], len(chunk.batch)
            if outcome.failure:
                raise TargetFailure(outcome.failure.sentence(entrant.label))
            if outcome.trace.damage:
                raise FirstbyteError(outcome.trace.damage)
            values = {}
            for column, (name, array) in enumerate(outcome.trace.values.items()):
                declined = outcome.trace.declined[:count, column]
                done = outcome.trace.done[:count, column] & ~declined
                if name in entrant.declined or not wanted[column]:
                    continue
                # Whatever it gives for one input, it must give for all.
                if not given.setdefault(name, bool(done[0] or not (declined[0] or name == CLASS))):
                    if done.any():
                        raise _lacking(entrant, name, plan.inputs.name(0))
                elif done.all():
                    values[name] = array[:count]
                else:
                    raise _lacking(entrant, name, chunk.batch.names[int(done.argmin())])
            yield chunk, values


def _lacking(entrant: Entrant, stage: str, case: str) -> FirstbyteError:
    return FirstbyteError(f"{entrant.label} gave no {stage} for {case}.")
