"""Running foreign code in a worker process, where a crash or a hang is only a finding."""

import io
import math
import pickle
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace

import cloudpickle

from ..errors import FirstbyteError, about, describe_exception
from .pool import Pool
from .process import describe_exit
from .protocol import Batch, Job, Target
from .serve import Load
from .session import Breakdown
from .trace import Trace

_TICK = 0.05
_START_SECONDS = 120.0
"""For Python to start, which is no fault of the target's however busy the machine is."""


class WorkerSession:
    """`timeout` is the most seconds that may pass with nothing new in the trace."""

    def __init__(self, target: Target, job: Job, capacity: int, timeout: float, pool: Pool) -> None:
        self._target, self._job, self._capacity, self._timeout = target, job, capacity, timeout
        with about(f"The worker of {target.name} cannot start"), ExitStack() as undo:
            self._pool, self._process = pool, pool.take(target)  # it starts as the target builds
            undo.callback(self._process.close)
            memory = self._process.share(Trace.size(job.model, capacity))
            undo.pop_all()
        self.trace = Trace(job.model, capacity, memory)
        self.trace.reset()
        self._lock = threading.Lock()
        self._closed = self._loaded = False
        self._sound = True

    def run(self, batch: Batch) -> Breakdown | None:
        with self._lock:
            if self._closed:
                return Breakdown("failed", "the run was stopped")
            self._sound = False
        if not self._loaded and (breakdown := self._load()):
            return breakdown
        breakdown = self._run(batch, 0)
        if breakdown and breakdown.row is None:
            breakdown = self._run_singly(batch, breakdown)
        self._sound = breakdown is None
        return breakdown

    def close(self) -> None:
        """A worker that is idle and unharmed goes back to the pool."""
        with self._lock:
            self._closed = True
            if self._sound:
                self._pool.give_back(self._target, self._process)
            else:
                self._process.close()

    def _load(self) -> Breakdown | None:
        if not self._process.greeted and (breakdown := self._await(_START_SECONDS)):
            raise FirstbyteError(
                f"Its worker did not start: {breakdown.detail}\n{breakdown.output}"
            )
        self._process.greeted = True
        target = pickled(self._target, [self._target])
        if breakdown := self._ask(Load(target, self._job, self._capacity)):
            return replace(breakdown, detail=f"{breakdown.detail}, while loading the model")
        self._loaded = True
        return None

    def _run(self, batch: Batch, start: int) -> Breakdown | None:
        self.trace.clear(start, start + len(batch))
        if breakdown := self._ask((batch, start)):
            return replace(breakdown, row=start if len(batch) == 1 else self.trace.current)
        return None

    def _run_singly(self, batch: Batch, of_batch: Breakdown) -> Breakdown | None:
        """Find which input broke a target that works on whole batches."""
        with self._lock:
            if self._closed:
                return of_batch
            self._process.start()
        self.trace.clear(0, len(batch))
        if breakdown := self._load():
            return breakdown
        started = time.monotonic()
        for row in range(len(batch)):
            if breakdown := self._run(batch[row : row + 1], row):
                return breakdown
        if of_batch.kind == "hung":
            # It may only be slow, so allow it twice the time that these inputs are seen to need.
            self._timeout += math.ceil(2 * (time.monotonic() - started))
            if (again := self._run(batch, 0)) is None:
                return None
            of_batch = again
        detail = f"{of_batch.detail}, on a batch of {len(batch)} inputs but on none of them alone"
        return replace(of_batch, detail=detail)

    def _ask(self, request: object) -> Breakdown | None:
        try:
            self._process.connection.send(request)
        except OSError:
            return self._broken(None)
        return self._await(self._timeout)

    def _await(self, timeout: float) -> Breakdown | None:
        # Ticks are counted, not read off a clock, so that a suspended run does not look hung.
        seen, idle = None, 0.0
        while not self._process.connection.poll(_TICK):
            # A child that it forked may hold the connection open.
            if not self._process.alive and not self._process.connection.poll():
                return self._broken(None)
            progress = self.trace.progress
            seen, idle = progress, idle + _TICK if progress == seen else 0.0
            if idle >= timeout:
                return self._broken(Breakdown("hung", f"no progress for {timeout:g} s"))
        try:
            reply = self._process.connection.recv()
        except (EOFError, OSError):
            return self._broken(None)
        if isinstance(reply, FirstbyteError):
            raise reply
        return self._broken(reply) if reply else None

    def _broken(self, breakdown: Breakdown | None) -> Breakdown:
        """With no breakdown given, the worker has died."""
        breakdown = breakdown or Breakdown("crashed", describe_exit(self._process.wait()))
        self._process.stop()
        return replace(breakdown, output=self._process.output)


def pickled(
    value: object, targets: Iterable[Target], pickler: type[pickle.Pickler] = cloudpickle.Pickler
) -> bytes:
    """For another process: a value that holds these targets."""
    # The worker cannot import pytest's own files by name, so their classes travel whole.
    for cls in (cls for target in targets for cls in type(target).__mro__):
        module = sys.modules.get(cls.__module__)
        if module and cls.__module__.rpartition(".")[2].startswith(("conftest", "test_")):
            cloudpickle.register_pickle_by_value(module)
    try:
        pickler(file := io.BytesIO()).dump(value)
        return file.getvalue()
    except (pickle.PicklingError, TypeError, ValueError, AttributeError) as error:
        raise FirstbyteError(
            f"It cannot be copied to its worker process: {describe_exception(error)}\n"
            "Open libraries, files and devices in load()."
        ) from error
