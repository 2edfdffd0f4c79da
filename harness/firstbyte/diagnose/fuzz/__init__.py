"""Fuzzing: generated networks through the targets, until one fails or time is up."""

import math
import sys
import time
from collections.abc import Callable, Collection
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from ...compare.check import Interrupted
from ...compare.entrants import DEFAULT_TARGETS, Targets, split_names
from ...compare.result import Result
from ...errors import FirstbyteError
from ...formats.models import ModelSource
from ...target.pool import Pool
from ..generate.scope import built
from ..shrink import REPORTS, Reports
from .totals import Totals

if TYPE_CHECKING:
    from hypothesis.database import ExampleDatabase

SECONDS = 10.0


def fuzz(
    targets: Targets = DEFAULT_TARGETS,
    *,
    seconds: float | None = None,
    networks: int | None = None,
    seed: int = 0,
    arithmetic: str | None = None,
    operators: str | Collection[str] | None = None,
    overflow: bool = True,
    model: ModelSource | None = None,
    timeout: float | None = None,
    reports: Reports = REPORTS,
    database: "ExampleDatabase | None" = None,
    progress: Callable[[int, int, str], object] | None = None,
) -> Result:
    """Compare targets on generated networks. The first failure is shrunk and saved.

    The options are those of `firstbyte fuzz`. What `database` holds of earlier failures is tried
    first. `progress` gets how much is done, of how much, and the unit.
    """
    from .campaign import Campaign  # these import Hypothesis, which a check has no need of
    from .memory import Memory
    from .track import absentees, tracks

    if seconds is None and networks is None:
        seconds = SECONDS
    if not all(limit is None or 0 < limit < math.inf for limit in (seconds, networks)):
        raise FirstbyteError("The number of seconds or networks must be above 0.")
    if seed < 0:
        raise FirstbyteError(f"The seed must be 0 or more, not {seed}.")
    with Pool() as pool:
        named = built(targets, pool)
        operators = split_names(operators) if isinstance(operators, str) else operators
        chosen = list(tracks(named, model, arithmetic, operators, overflow))
        absent = absentees(named, chosen)
        if not chosen:
            raise FirstbyteError(f"There is nothing to fuzz. {'; '.join(absent)}.")
        totals = Totals([*absent, *(line for track in chosen for line in track.left_out)])

        campaigns = [Campaign(track, pool, totals, timeout, Path(reports)) for track in chosen]
        labels = [each.label for each in named]
        memory = Memory(database, f"{labels} {arithmetic} {operators} {overflow}")
        quota, started = networks or sys.maxsize, None
        try:
            for turn in chain(memory.turns(), ((seed, number) for number in count())):
                for campaign in (each for each in campaigns if each.done < quota):
                    if (failure := campaign.turn(*turn, quota)) is not None:
                        memory.keep(turn)
                        return failure
                memory.forget(turn)
                started = started or time.monotonic()  # the first turn starts the workers
                elapsed, done = time.monotonic() - started, min(each.done for each in campaigns)
                if done >= quota or (done and seconds and elapsed >= seconds):
                    break
                if progress and seconds and elapsed >= 1:
                    progress(int(elapsed), math.ceil(seconds), "seconds")
                elif progress and not seconds:
                    progress(done, quota, "networks")
        except KeyboardInterrupt:
            if not totals.networks:
                raise KeyboardInterrupt from None
            totals.left_out["the rest of the run, which was interrupted"] = None
            raise Interrupted(totals.result(complete=False)) from None
    return totals.result(complete=not absent)
