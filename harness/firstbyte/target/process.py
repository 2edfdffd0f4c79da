"""A worker process, seen from the harness: start it, talk to it, and leave nothing behind."""

import mmap
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from multiprocessing import Pipe

_START = "import sys; sys.path[:] = sys.argv[3:]; from firstbyte.target.serve import main; main()"
_KEPT_BYTES, _KEPT_LINES = 2000, 10


class Process:
    def __init__(self) -> None:
        self._memory = _shared_file()
        self._lock = threading.Lock()
        self.start()

    def share(self, size: int) -> mmap.mmap:
        """The memory that the worker maps too. It only grows, since old views may still be read."""
        os.ftruncate(self._memory, max(size, os.fstat(self._memory).st_size))
        return mmap.mmap(self._memory, size)

    def start(self) -> None:
        """Also after `stop`, on the same memory."""
        self.greeted = False
        self.connection, theirs = Pipe()
        with theirs:
            descriptors = theirs.fileno(), self._memory
            self._child = subprocess.Popen(
                [sys.executable, "-u", "-c", _START, *map(str, [*descriptors, *sys.path])],
                stdin=subprocess.PIPE,  # never written: the worker dies when it closes
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=descriptors,
                start_new_session=True,  # so that its own children can be killed with it
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            )
        self._tail = b""
        self._reader = threading.Thread(target=self._drain, daemon=True)
        self._reader.start()

    def wait(self) -> int:
        """The exit status of a worker that is on its way out."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(timeout=5)
        return self.stop()

    def stop(self) -> int:
        """Kill it and its children if they still run, and return its exit status."""
        with self._lock:
            assert self._child.stdin
            if not self._child.stdin.closed:
                with suppress(ProcessLookupError, PermissionError):  # macOS, of a dead group
                    os.killpg(self._child.pid, signal.SIGKILL)
                self._child.stdin.close()
                self._reader.join(timeout=1)
            return self._child.wait()

    def close(self) -> None:
        self.stop()
        os.close(self._memory)

    @property
    def output(self) -> str:
        return "\n".join(self._tail.decode(errors="replace").strip().splitlines()[-_KEPT_LINES:])

    def _drain(self) -> None:
        """Keep only the end, so that a flood of output neither blocks nor fills memory."""
        assert self._child.stdout
        with self._child.stdout as pipe:
            while data := os.read(pipe.fileno(), 1 << 16):
                self._tail = (self._tail + data)[-_KEPT_BYTES:]


def _shared_file() -> int:
    if hasattr(os, "memfd_create"):  # not on macOS, nor in conda's builds for Linux
        return os.memfd_create("firstbyte")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"it exited with status {status}"
    return f"signal {-status}, {signal.strsignal(-status)}"
