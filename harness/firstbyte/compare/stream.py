"""Running every target over the inputs, a chunk at a time, in order."""

import os
from collections import deque
from collections.abc import Callable, Collection, Generator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Protocol

from ..reference import blas
from ..target import Batch
from ..target.pool import Pool
from .entrants import Entrant
from .lane import Lane, Outcome
from .plan import Plan

CHUNK_BYTES, CHUNK_INPUTS = 4 << 20, 64
JOBS_A_CORE = 4
"""More would only take memory, even if the targets mostly wait."""

Pending = Callable[[], Mapping[Entrant, Outcome]]
"""Waits for a chunk."""


@dataclass(frozen=True)
class Chunk:
    """Its traces are overwritten once the next chunk is asked for."""

    start: int
    batch: Batch
    outcomes: Mapping[Entrant, Outcome]
    """A target that failed in an earlier chunk has none."""

    @property
    def stop(self) -> int:
        return self.start + len(self.batch)


class Lanes(Protocol):
    capacity: int
    """Inputs to a chunk."""
    width: int
    """Chunks that can be under way at once."""

    def start(self, first: int, batch: Batch, failed: Collection[Entrant]) -> Pending: ...


def chunk_size(plan: Plan, copies: int) -> int:
    """Small enough for the cache, and so that each copy of a target gets an even share."""
    each = plan.model.nbytes + sum(tensor.nbytes for tensor in plan.model.inputs)
    rounds = -(-plan.inputs.count // (copies * max(1, min(CHUNK_BYTES // each, CHUNK_INPUTS))))
    return -(-plan.inputs.count // (copies * rounds))


class _LocalLanes:
    def __init__(self, plan: Plan, pool: Pool, stack: ExitStack) -> None:
        jobs = min(plan.jobs, JOBS_A_CORE * (os.cpu_count() or 1))
        self.capacity = chunk_size(plan, jobs)
        self.width = min(jobs, -(-plan.inputs.count // self.capacity))
        stack.enter_context(blas.one_thread())
        self._lanes = [
            stack.enter_context(closing(Lane(plan, self.capacity, pool))) for _ in range(self.width)
        ]

    def start(self, first: int, batch: Batch, failed: Collection[Entrant]) -> Pending:
        futures = self._lanes[first // self.capacity % self.width].start(first, batch, failed)
        return lambda: {
            entrant: f.result() for entrant, f in futures.items() if entrant not in failed
        }


def stream(plan: Plan, pool: Pool) -> Generator[Chunk, None, None]:
    """Close the generator to stop every worker that is still busy."""
    with ExitStack() as stack:
        lanes: Lanes
        if plan.cluster:
            from .cluster import ClusterLanes  # Dask is an optional extra

            lanes = ClusterLanes(plan, plan.cluster, pool, stack)
        else:
            lanes = _LocalLanes(plan, pool, stack)
        failed: set[Entrant] = set()
        pending: deque[tuple[int, Batch, Pending]] = deque()

        def finish() -> Chunk:
            first, batch, wait = pending.popleft()
            # What a failed target did in other lanes is dropped, so that jobs change nothing.
            outcomes = {entrant: each for entrant, each in wait().items() if entrant not in failed}
            failed.update(entrant for entrant, outcome in outcomes.items() if outcome.failure)
            return Chunk(first, batch, outcomes)

        for first in range(0, plan.inputs.count, lanes.capacity):
            rows = range(first, min(first + lanes.capacity, plan.inputs.count))
            batch = Batch([*map(plan.inputs.name, rows)], plan.inputs.read(rows.start, rows.stop))
            if len(pending) == lanes.width:
                yield finish()
            pending.append((first, batch, lanes.start(first, batch, failed)))
        while pending:
            yield finish()
