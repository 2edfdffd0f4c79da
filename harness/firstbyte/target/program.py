"""Outside programs, of which nothing outlives the harness, however that ends."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

_GUARD = "read _; kill -TERM -$0 && sleep 1 && kill -KILL -$0"
"""Its input closes when the harness dies, even by SIGKILL."""

_running: set["Program"] = set()


class Program(subprocess.Popen[bytes]):
    """It leads a process group, so that its own children end with it."""

    interrupted = False

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        super().__init__(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, str(self.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def end(self, patience: float = 0) -> int:
        """Return its exit status. With some patience, it may first tidy up, as make does."""
        if self._guard.returncode is None:
            if patience and self.poll() is None:
                self._signal(signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    self.wait(patience)
            self._signal(signal.SIGKILL)
            with self._guard:
                self._guard.kill()
        return self.wait()

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS, of a dead group
            os.killpg(self.pid, number)


def run(
    command: Sequence[str], *, merged: bool = False, timeout: float | None = None, **options: Any
) -> subprocess.CompletedProcess[bytes]:
    """Run one to its end, and keep what it prints. `merged` puts its errors among its output."""
    # Files, since a child that it leaves behind would hold a pipe open.
    with memory_file() as output, memory_file() as errors:
        program = Program(command, stdout=output, stderr=output if merged else errors, **options)
        try:
            _running.add(program)
            program.wait(timeout)
        finally:
            _running.discard(program)
            status = program.end(patience=1)
        if program.interrupted:
            raise KeyboardInterrupt
        output.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(command, status, output.read(), errors.read())


def interrupt() -> None:
    """Pass Ctrl-C on to every other thread that waits in `run`."""
    for program in list(_running):
        program.interrupted = True
        program.end(patience=1)


def memory_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):  # not on macOS, nor in conda's builds for Linux
        return os.fdopen(os.memfd_create("firstbyte"), "w+b")
    return tempfile.TemporaryFile()
