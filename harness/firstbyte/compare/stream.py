"""Running every target over the inputs, a chunk at a time, in order."""

from collections import deque
from collections.abc import Generator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from ..errors import about
from ..target import Batch, Job, Trace
from ..target.pool import Pool
from ..target.session import Breakdown, LocalSession, Session
from ..target.worker import WorkerSession
from .entrants import Entrant
from .plan import Plan
from .result import Failure

CHUNK_BYTES, CHUNK_INPUTS = 4 << 20, 64


@dataclass(frozen=True)
class Outcome:
    trace: Trace
    failure: Failure | None = None
    failed_row: int = 0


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


def stream(plan: Plan, pool: Pool) -> Generator[Chunk, None, None]:
    """Close the generator to stop every worker that is still busy."""
    count, everyone = plan.inputs.count, plan.everyone
    size = max(1, min(CHUNK_BYTES // plan.model.nbytes, CHUNK_INPUTS, -(-count // plan.jobs)))
    starts = range(0, count, size)
    lane_count = min(plan.jobs, len(starts))

    with ExitStack() as stack:
        # The targets run side by side already, and BLAS's spinning threads would slow them.
        stack.enter_context(threadpool_limits(1, "blas"))
        threads = stack.enter_context(ThreadPoolExecutor(lane_count * len(everyone)))
        lanes = [
            {e: _open(e, plan, size, pool, stack) for e in everyone} for _ in range(lane_count)
        ]
        list(threads.map(lambda entrant: entrant.build(pool), everyone))

        failed: set[Entrant] = set()
        pending: deque[tuple[int, Batch, dict[Entrant, Future[Outcome]]]] = deque()

        def finish() -> Chunk:
            start, batch, futures = pending.popleft()
            # What a failed target did in other lanes is dropped, so that jobs change nothing.
            outcomes = {e: future.result() for e, future in futures.items() if e not in failed}
            failed.update(entrant for entrant, outcome in outcomes.items() if outcome.failure)
            return Chunk(start, batch, outcomes)

        for number, start in enumerate(starts):
            if len(pending) == lane_count:
                yield finish()
            rows = range(start, min(start + size, count))
            batch = Batch([*map(plan.inputs.name, rows)], plan.inputs.read(rows.start, rows.stop))
            futures: dict[Entrant, Future[Outcome]] = {}
            for entrant, session in lanes[number % lane_count].items():
                if entrant not in failed:
                    feeder = plan.feeder(entrant)
                    feed = futures[feeder] if feeder else None
                    futures[entrant] = threads.submit(
                        _run, plan, entrant, session, batch, start, feed
                    )
            pending.append((start, batch, futures))
        while pending:
            yield finish()


def _open(entrant: Entrant, plan: Plan, size: int, pool: Pool, stack: ExitStack) -> Session:
    layers = [layer for layer in plan.model.layers if layer.name not in entrant.declined]
    job = Job(plan.model, layers, entrant.arithmetic, plan.seed)
    session: Session = (
        WorkerSession(entrant.target, job, size, plan.time_limit, pool)
        if entrant.target.foreign
        else LocalSession(entrant.target, job, size)
    )
    stack.callback(session.close)
    return session


def _run(
    plan: Plan,
    entrant: Entrant,
    session: Session,
    batch: Batch,
    start: int,
    feed: Future[Outcome] | None,
) -> Outcome:
    if feed:
        reference = feed.result().trace.values
        supplied = {
            layer.name: reference[layer.name][: len(batch)]
            for layer in plan.model.layers
            if plan.isolated(entrant) or layer.name in entrant.declined
        }
        batch = Batch(batch.names, {**batch.given, **supplied})
    with about(entrant.target.name):
        breakdown = session.run(batch)
    if breakdown is None:
        return Outcome(session.trace)
    return Outcome(
        session.trace, _failure(breakdown, batch, start, session.trace), breakdown.row or 0
    )


def _failure(breakdown: Breakdown, batch: Batch, start: int, trace: Trace) -> Failure:
    row = breakdown.row
    name, last = (None, None) if row is None else (batch.names[row], trace.last_recorded(row))
    number = None if row is None else start + row
    return Failure(
        breakdown.kind, breakdown.detail, name, number, last, breakdown.output, breakdown.cause
    )
