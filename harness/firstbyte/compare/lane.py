"""One copy of every target. A run has a lane for each job, here or on a cluster."""

from collections.abc import Collection, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass

from ..errors import about
from ..target import Batch, Job, Trace, program
from ..target.pool import Pool
from ..target.session import Breakdown, LocalSession, Session
from ..target.worker import WorkerSession
from .entrants import Entrant
from .plan import Plan
from .result import Failure


@dataclass(frozen=True)
class Outcome:
    trace: Trace
    failure: Failure | None = None
    failed_row: int = 0


class Lane:
    """Its targets run side by side. A chunk's traces are overwritten by the next one's."""

    def __init__(self, plan: Plan, capacity: int, pool: Pool) -> None:
        self._plan, self._sessions = plan, dict[Entrant, Session]()
        with ExitStack() as stack:
            self._threads = stack.enter_context(ThreadPoolExecutor(len(plan.everyone)))
            for entrant in plan.everyone:
                self._sessions[entrant] = _open(entrant, plan, capacity, pool)
                stack.callback(self._sessions[entrant].close)
            build_all(plan, pool)
            self.close = stack.pop_all().close

    def start(
        self, first: int, batch: Batch, failed: Collection[Entrant] = ()
    ) -> Mapping[Entrant, Future[Outcome]]:
        """`first` is the number of the batch's first input."""
        futures: dict[Entrant, Future[Outcome]] = {}
        for entrant in self._sessions:
            if entrant not in failed:
                feeder = self._plan.feeder(entrant)
                feed = futures[feeder] if feeder else None
                futures[entrant] = self._threads.submit(self._run, entrant, first, batch, feed)
        return futures

    def _run(
        self, entrant: Entrant, first: int, batch: Batch, feed: Future[Outcome] | None
    ) -> Outcome:
        session = self._sessions[entrant]
        if feed:
            reference = feed.result().trace.values
            supplied = {
                layer.name: reference[layer.name][: len(batch)]
                for layer in self._plan.model.layers
                if self._plan.isolated(entrant) or layer.name in entrant.declined
            }
            batch = Batch(batch.names, {**batch.given, **supplied})
        with about(entrant.target.name):
            breakdown = session.run(batch)
        if breakdown is None:
            return Outcome(session.trace)
        return Outcome(
            session.trace, _failure(breakdown, batch, first, session.trace), breakdown.row or 0
        )


def build_all(plan: Plan, pool: Pool) -> None:
    with ThreadPoolExecutor(len(plan.everyone)) as threads:
        builds: list[Future[None]] = []
        try:
            builds += (threads.submit(entrant.build, pool) for entrant in plan.everyone)
            wait(builds)
        except KeyboardInterrupt:
            while wait(builds, timeout=0.05).not_done:
                program.interrupt()
            raise
    for build in builds:
        build.result()


def _open(entrant: Entrant, plan: Plan, capacity: int, pool: Pool) -> Session:
    layers = [layer for layer in plan.model.layers if layer.name not in entrant.declined]
    job = Job(plan.model, layers, entrant.arithmetic, plan.seed)
    if entrant.target.foreign:
        return WorkerSession(entrant.target, job, capacity, plan.time_limit, pool)
    return LocalSession(entrant.target, job, capacity)


def _failure(breakdown: Breakdown, batch: Batch, first: int, trace: Trace) -> Failure:
    kind, detail, row = breakdown.kind, breakdown.detail, breakdown.row
    if row is None:
        return Failure(kind, detail, None, None, None, breakdown.output, breakdown.cause)
    place = batch.names[row], first + row, trace.last_recorded(row)
    return Failure(kind, detail, *place, breakdown.output, breakdown.cause)
