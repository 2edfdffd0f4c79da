"""The same lanes on Dask's workers. Each builds the targets for itself, from the same paths."""

import threading
import uuid
from collections.abc import Collection
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, suppress
from copy import deepcopy
from dataclasses import replace
from itertools import compress

import cloudpickle

from ..errors import FirstbyteError, about
from ..formats.inputs import from_seed
from ..reference import blas
from ..reference.arithmetic import Arithmetic, add_arithmetic, find_arithmetic
from ..target import Batch
from ..target.pool import Pool
from .entrants import Entrant
from .lane import Lane, Outcome
from .plan import Plan
from .stream import Pending, chunk_size

try:
    from distributed import Client, KilledWorker
except ImportError:
    raise FirstbyteError(
        "--cluster needs Dask. Install firstbyte's `cluster` extra, here and on every worker: "
        "pip install 'path/to/firstbyte[cluster]'"
    ) from None

Setting = tuple[Plan, list[Arithmetic]]

_lanes: dict[tuple[str, int], tuple[Plan, Lane, ExitStack]] = {}
"""On a worker: by run, and by thread."""


class ClusterLanes:
    def __init__(self, plan: Plan, address: str, stack: ExitStack) -> None:
        self._everyone, self._run, self._address = plan.everyone, uuid.uuid4().hex, address
        with about(f"The cluster at {address}", ValueError):
            self._client = stack.enter_context(Client(address, timeout=10, set_as_default=False))
        threads = sum(self._client.nthreads().values())
        if not threads:
            raise FirstbyteError(f"The cluster at {address} has no workers.")
        self.capacity, self.width = chunk_size(plan, threads), 2 * threads
        stack.callback(self._release)

        # Inputs travel with their chunks. As a task, the rest is remade if its worker is lost.
        bare = replace(plan, inputs=from_seed(plan.model, 1, 0), labels=None)
        setting = bare, [find_arithmetic(name) for name in plan.judges]
        self._setting = self._client.submit(
            cloudpickle.loads, cloudpickle.dumps(setting), pure=False
        )

    def start(self, first: int, batch: Batch, failed: Collection[Entrant]) -> Pending:
        skipped = [entrant in failed for entrant in self._everyone]
        arguments = self._run, self._setting, self.capacity, first, batch, skipped
        future = self._client.submit(_run_chunk, *arguments, pure=False, priority=-first)

        def wait() -> dict[Entrant, Outcome]:
            with about(f"The cluster at {self._address}", KilledWorker, CancelledError):
                outcomes = zip(self._everyone, future.result(), strict=True)
            return {entrant: outcome for entrant, outcome in outcomes if outcome}

        return wait

    def _release(self) -> None:
        with suppress(OSError):  # the cluster may be gone
            self._client.run(_close_lanes, self._run, on_error="ignore")


def _run_chunk(
    run: str, setting: Setting, capacity: int, first: int, batch: Batch, skipped: list[bool]
) -> list[Outcome | None]:
    key = run, threading.get_ident()
    if key not in _lanes:
        plan, arithmetics = setting
        for arithmetic in arithmetics:
            add_arithmetic(arithmetic)
        with ExitStack() as stack:
            stack.enter_context(blas.one_thread())
            lane = stack.enter_context(closing(Lane(plan, capacity, stack.enter_context(Pool()))))
            _lanes[key] = plan, lane, stack.pop_all()
    plan, lane, _ = _lanes[key]
    futures = lane.start(first, batch, list(compress(plan.everyone, skipped)))
    outcomes = [deepcopy(futures[e].result()) if e in futures else None for e in plan.everyone]
    if any(outcome and outcome.failure for outcome in outcomes):
        _lanes.pop(key)[2].close()  # an earlier chunk may yet come here, and needs a sound target
    return outcomes


def _close_lanes(run: str) -> None:
    for key in [key for key in _lanes if key[0] == run]:
        _lanes.pop(key)[2].close()
