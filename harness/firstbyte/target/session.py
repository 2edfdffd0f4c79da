"""A target with a model loaded, ready for batch after batch."""

import mmap
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from ..errors import TargetFailure, users_code
from .protocol import Batch, Job, Runner, Target
from .trace import Trace

Kind = Literal["crashed", "hung", "failed"]


@dataclass(frozen=True)
class Breakdown:
    kind: Kind
    detail: str
    row: int | None = None
    """The input it was on, or None if it was on no single one."""
    output: str = ""
    """The last of what it printed."""
    cause: str | None = None

    @staticmethod
    def of(failure: TargetFailure, row: int | None = None) -> "Breakdown":
        kind: Kind = "crashed" if failure.crashed else "failed"
        return Breakdown(kind, str(failure), row, cause=failure.cause)


class Session(Protocol):
    trace: Trace
    """Holds the last batch's results."""

    def run(self, batch: Batch) -> Breakdown | None: ...

    def close(self) -> None:
        """Stop at once, even while another thread is in `run`."""


class LocalSession:
    """Runs a trusted target in this process."""

    def __init__(self, target: Target, job: Job, capacity: int) -> None:
        self._target, self._job = target, job
        self._runner: Runner | None = None
        self.trace = Trace(job.model, capacity, mmap.mmap(-1, Trace.size(job.model, capacity)))

    def run(self, batch: Batch) -> Breakdown | None:
        self.trace.clear(0, len(batch))
        # Read-only views, since other targets and the reference's results share this memory.
        given = {name: np.broadcast_to(codes, codes.shape) for name, codes in batch.given.items()}
        try:
            with users_code():
                self._runner = self._runner or self._target.load(self._job)
                self._runner(Batch(batch.names, given), self.trace)
        except TargetFailure as failure:
            return Breakdown.of(failure, self.trace.current)
        return None

    def close(self) -> None:
        pass
