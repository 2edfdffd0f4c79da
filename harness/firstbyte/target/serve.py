"""The inside of a worker process: load a model, run batches on it, and so on until killed."""

import mmap
import os
import pickle
import resource
import signal
import sys
import threading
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
    _die_with_harness()
    connection = Connection(channel)
    connection.send(None)

    request = connection.recv()
    while True:
        trace = Trace(request.job.model, request.capacity, mmap.mmap(memory, 0))
        try:
            with users_code():
                runner = pickle.loads(request.target).load(request.job)
        except TargetFailure as failure:
            connection.send(Breakdown.of(failure))
            return
        except FirstbyteError as error:
            connection.send(FirstbyteError(str(error)))
            return
        connection.send(None)
        while not isinstance(request := connection.recv(), Load):
            connection.send(_run(runner, trace, *request))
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


def _die_with_harness() -> None:
    """Standard input closes however the harness ends, even if the target is stuck in a loop."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
