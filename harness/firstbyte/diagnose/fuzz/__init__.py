"""Fuzzing: generated networks through the targets, until one fails or time is up."""

import time
from collections import Counter
from itertools import count
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ...compare.check import compare
from ...compare.entrants import DEFAULT_TARGETS, Targets, resolve_all
from ...compare.plan import make_plan
from ...compare.result import Result
from ...formats.models import save
from ...target.pool import Pool
from ..case import Case, side_by_side
from ..generate.scope import shared_scope


def fuzz(
    targets: Targets = DEFAULT_TARGETS,
    *,
    seconds: float = 10,
    seed: int = 0,
    arithmetic: str | None = None,
    operators: list[str] | None = None,
) -> Result:
    from ..generate.networks import cases_within
    from .source import Source

    named = resolve_all(targets)
    names = shared_scope(named, arithmetic, operators).arithmetics
    sources = [Source(cases_within(shared_scope(named, n, operators), 4, 2)) for n in names]
    tried: Counter[str] = Counter()
    with Pool() as pool:

        def run(case: Case) -> Result:
            return compare(make_plan(*case, named, seed=seed), pool).result

        for turn in count():
            source = sources[turn % len(sources)]
            parts = [case for n in range(16) if (case := source.draw(f"{seed}.{turn}.{n}"))]
            result = run(whole := side_by_side(parts))
            tried.update(layer.op for layer in whole.model.layers)
            if turn == 0:
                deadline = time.monotonic() + seconds
            if not result:
                case = next((part for part in parts if not run(part)), whole)
                save(case.model, Path("reports/fuzz.npz"))
                np.savez("reports/fuzz-inputs.npz", allow_pickle=False, **case.inputs)
                return replace(run(case), inputs_from=f"reports/fuzz.npz, fuzz-inputs.npz: {case}")
            if time.monotonic() > deadline:
                break
    return replace(result, inputs_from=f"{tried.total():,} generated layers: {dict(tried)}")
