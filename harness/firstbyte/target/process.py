"""A worker process, seen from the harness: start it, talk to it, and leave nothing behind."""

import mmap
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe

from .program import Program, memory_file

_START = "import sys; sys.path[:] = sys.argv[3:]; from firstbyte.target.serve import main; main()"
_KEPT_BYTES, _KEPT_LINES = 2000, 10


class Process:
    def __init__(self) -> None:
        self._memory = memory_file()
        self._lock = threading.Lock()
        self.start()

    def share(self, size: int) -> mmap.mmap:
        """The memory that the worker maps too. It only grows, since old views may still be read."""
        file = self._memory.fileno()
        os.ftruncate(file, max(size, os.fstat(file).st_size))
        return mmap.mmap(file, size)

    def start(self) -> None:
        """Also after `stop`, on the same memory."""
        self.greeted = False
        self.connection, theirs = Pipe()
        with theirs:
            descriptors = theirs.fileno(), self._memory.fileno()
            self._child = Program(
                [sys.executable, "-u", "-c", _START, *map(str, [*descriptors, *sys.path])],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=descriptors,
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            )
        self._tail = b""
        self._reader = threading.Thread(target=self._drain, daemon=True)
        self._reader.start()

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def wait(self) -> int:
        """The exit status of a worker that is on its way out."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(timeout=5)
        return self.stop()

    def stop(self) -> int:
        """Kill it and its children if they still run, and return its exit status."""
        with self._lock:
            status = self._child.end()
        self._reader.join(timeout=1)
        return status

    def close(self) -> None:
        self.stop()
        self._memory.close()

    @property
    def output(self) -> str:
        return "\n".join(self._tail.decode(errors="replace").strip().splitlines()[-_KEPT_LINES:])

    def _drain(self) -> None:
        """Keep only the end, so that a flood of output neither blocks nor fills memory."""
        assert self._child.stdout
        with self._child.stdout as pipe:
            while data := os.read(pipe.fileno(), 1 << 16):
                self._tail = (self._tail + data)[-_KEPT_BYTES:]


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"it exited with status {status}"
    return f"signal {-status}, {signal.strsignal(-status)}"
