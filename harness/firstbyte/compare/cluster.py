"""The same lanes on Dask's workers. Each builds the targets for itself, from the same paths."""

import os
import threading
import uuid
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from itertools import compress
from pathlib import Path

import cloudpickle

from ..errors import FirstbyteError, about
from ..formats.inputs import from_seed
from ..reference import blas
from ..reference.arithmetic import add_arithmetic, find_arithmetic
from ..target import Batch
from ..target.pool import Pool
from ..target.worker import pickled
from .entrants import Entrant
from .lane import Lane, Outcome, build_all
from .plan import Plan
from .stream import Pending, chunk_size

try:
    from distributed import Client, Future
except ImportError:
    raise FirstbyteError(
        "--cluster needs Dask. Install firstbyte's `cluster` extra, here and on every worker: "
        "pip install 'path/to/firstbyte[cluster]'"
    ) from None

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 30
"""Long enough for a killed worker to be started again."""


class ClusterLanes:
    def __init__(self, plan: Plan, address: str, pool: Pool, stack: ExitStack) -> None:
        self._everyone, self._name, self._address = plan.everyone, uuid.uuid4().hex, address
        with self._blamed():
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            stack.callback(self._release)
            if not (threads := sum(self._client.nthreads().values())):
                raise FirstbyteError("it has no workers.")
        self.capacity, self.width = chunk_size(plan, threads), 2 * threads

        # Inputs travel with their chunks. As a task, the rest is remade if its worker is lost.
        bare = replace(plan, inputs=from_seed(plan.model, 1, 0), labels=None)
        arithmetics = [find_arithmetic(name) for name in plan.judges]
        setting = pickled((bare, arithmetics), [e.target for e in plan.everyone], _Anchoring)
        build_all(plan, pool)  # here too, where a failure is explained and shrunk
        with self._blamed():
            self._run = self._client.submit(_Run, self._name, setting, self.capacity, pure=False)

    def start(self, first: int, batch: Batch, failed: Collection[Entrant]) -> Pending:
        arguments = self._run, first, batch, [entrant in failed for entrant in self._everyone]
        with self._blamed():
            future = self._client.submit(_Run.chunk, *arguments, pure=False, priority=-first)

        def outcomes() -> dict[Entrant, Outcome]:
            with self._blamed():
                each = zip(self._everyone, self._await(future), strict=True)
            return {entrant: outcome for entrant, outcome in each if outcome}

        return outcomes

    def _await(self, future: "Future[list[Outcome | None]]") -> list[Outcome | None]:
        """Dask itself would wait for a new worker for ever."""
        patience = 2
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=patience)
            if future.done():  # it is slow to fetch, and each try starts afresh
                patience *= 2
            try:
                self._client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
            except TimeoutError:
                raise FirstbyteError(f"it has had no workers for {WORKERLESS_SECONDS} s.") from None

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        """Dask raises errors of many kinds, and passes on those of its workers."""
        with about(f"The cluster at {self._address}", Exception):
            yield

    def _release(self) -> None:
        with suppress(Exception), self._client:  # the cluster may be gone
            self._client.run(_Run.stop, self._name, on_error="ignore")


class _Anchoring(cloudpickle.Pickler):  # type: ignore[misc]
    """A worker has another working directory, where a relative path could name another file."""

    def reducer_override(self, value: object) -> object:
        if isinstance(value, Path) and os.path.exists(value):  # noqa: PTH110
            return Path, (str(value.absolute()),)
        return super().reducer_override(value)


class _Run:
    """On a worker: a lane for each thread. They close when Dask drops it, as if the client dies."""

    def __init__(self, name: str, setting: bytes, capacity: int) -> None:
        self._name, self._setting, self._capacity = name, setting, capacity
        self._lanes: dict[int, tuple[Plan, Lane, ExitStack]] = {}
        weakref.finalize(self, _close_all, self._lanes)
        _runs[id(self)] = self

    def __reduce__(self) -> tuple[object, ...]:
        return _Run, (self._name, self._setting, self._capacity)

    def chunk(self, first: int, batch: Batch, skipped: list[bool]) -> list[Outcome | None]:
        thread = threading.get_ident()
        plan, lane, stack = self._lanes.get(thread) or self._lanes.setdefault(thread, self._lane())
        futures = lane.start(first, batch, list(compress(plan.everyone, skipped)))
        outcomes = [deepcopy(futures[e].result()) if e in futures else None for e in plan.everyone]
        if any(outcome and outcome.failure for outcome in outcomes):
            self._lanes.pop(thread, None)  # an earlier chunk may yet come, and needs a sound target
            stack.close()
        return outcomes

    @staticmethod
    def stop(name: str) -> None:
        """At once, even in the middle of a chunk."""
        for run in list(_runs.values()):
            if run._name == name:
                _close_all(run._lanes)

    def _lane(self) -> tuple[Plan, Lane, ExitStack]:
        plan, arithmetics = cloudpickle.loads(self._setting)
        for arithmetic in arithmetics:
            add_arithmetic(arithmetic)
        with ExitStack() as stack:
            stack.enter_context(blas.one_thread())
            pool = stack.enter_context(Pool())
            lane = stack.enter_context(closing(Lane(plan, self._capacity, pool)))
            return plan, lane, stack.pop_all()


_runs = weakref.WeakValueDictionary[int, _Run]()


def _close_all(lanes: dict[int, tuple[Plan, Lane, ExitStack]]) -> None:
    while lanes:
        _, (_, _, stack) = lanes.popitem()
        stack.close()
