"""The inside of a worker process: load a model, run batches on it, and so on until killed."""

import mmap
import os
import pickle
import resource
import sys
from multiprocessing.connection import Connection
from typing import NamedTuple

from ..errors import FirstbyteError, TargetFailure, describe_exception, users_code
from .protocol import Batch, Job, Runner
from .session import Breakdown
from .trace import Trace


class Load(NamedTuple):
    target: bytes
    job: Job
    capacity: int


def main() -> None:
    """Each request, a Load or a batch, gets one reply: None, a Breakdown, or a FirstbyteError."""
    channel, memory = map(int, sys.argv[1:3])
    os.set_inheritable(channel, False)  # or a child of ours would hide our death
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    connection, worker = Connection(channel), os.getpid()

    def reply(answer: object) -> None:
        if os.getpid() != worker:  # the target forked, and this is the copy
            os._exit(0)
        connection.send(answer)

    reply(None)
    request = connection.recv()
    while True:
        shared = mmap.mmap(memory, 0)
        if sys.platform == "linux":  # so that such a copy cannot record either
            shared.madvise(mmap.MADV_DONTFORK)
        trace = Trace(request.job.model, request.capacity, shared)
        try:
            with users_code():
                runner = pickle.loads(request.target).load(request.job)
        except TargetFailure as failure:
            return reply(Breakdown.of(failure))
        except FirstbyteError as error:
            return reply(FirstbyteError(str(error)))
        reply(None)
        while not isinstance(request := connection.recv(), Load):
            reply(_run(runner, trace, *request))
        if hasattr(runner, "close"):
            runner.close()


def _run(runner: Runner, trace: Trace, batch: Batch, start: int) -> object:
    trace.clear(start, start + len(batch))
    try:
        runner(batch, trace)
    except TargetFailure as failure:
        return Breakdown.of(failure)
    except FirstbyteError as error:
        return FirstbyteError(str(error))
    except Exception as error:
        return Breakdown("crashed", describe_exception(error))
    return None
