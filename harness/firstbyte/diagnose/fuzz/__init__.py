"""Fuzzing: generated networks through the targets, until one fails or time is up."""

import math
import re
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

        memory = _Memory(
            database, f"{[each.label for each in named]}{arithmetic}{operators}{overflow}"
        )
        campaigns = [Campaign(track, pool, totals, timeout, Path(reports)) for track in chosen]
        started = None
        try:
            for turn in chain(memory.turns(), ((seed, number) for number in count())):
                for campaign in campaigns:
                    left = max((networks or sys.maxsize) - totals.networks, 1)
                    if (failure := campaign.turn(*turn, left)) is not None:
                        memory.keep(turn)
                        return failure
                memory.forget(turn)
                started = started or time.monotonic()  # the first turn builds the targets
                elapsed = time.monotonic() - started
                if totals.networks >= (networks or math.inf):
                    break
                if totals.networks and elapsed >= (seconds or math.inf):
                    break
                if progress and seconds and elapsed >= 1:
                    progress(int(elapsed), math.ceil(seconds), "seconds")
                elif progress and networks and not seconds:
                    progress(totals.networks, networks, "networks")
        except KeyboardInterrupt:
            if not totals.networks:
                raise KeyboardInterrupt from None
            raise Interrupted(totals.result(complete=False)) from None
    return totals.result(complete=not absent)


class _Memory:
    """The turns that failed, each a seed and a number, in a Hypothesis database."""

    def __init__(self, database: "ExampleDatabase | None", key: str) -> None:
        self._database, self._key = database, f"firstbyte {key}".encode()

    def turns(self) -> list[tuple[int, int]]:
        saved = sorted(self._database.fetch(self._key)) if self._database else []
        found = (re.fullmatch(rb"\((\d+), (\d+)\)", value) for value in saved)
        return [(int(match[1]), int(match[2])) for match in found if match]

    def keep(self, turn: tuple[int, int]) -> None:
        if self._database:
            self._database.save(self._key, str(turn).encode())

    def forget(self, turn: tuple[int, int]) -> None:
        if self._database:
            self._database.delete(self._key, str(turn).encode())
