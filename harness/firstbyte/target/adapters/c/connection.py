"""Reaching the test bench: as a library in this process, or as a program through pipes."""

import os
import shlex
import struct
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ....errors import FirstbyteError, TargetFailure, about
from ... import program
from ...process import describe_exit
from ...trace import Trace
from . import sanitizers
from .declarations import declarations

# As in bench/bench.h.
Verb = IntEnum("Verb", "POWER_ON KEEP POINT WRITE RUN", start=0)
On = IntEnum(
    "On", "DONE RECORD NAME DECLINE CODES SUMS PULSE REMARK FAILURE OVERRUN REFUSAL", start=0
)
_REQUEST, _EVENT = struct.Struct("<5I"), struct.Struct("<Q4I")
_REDIRECT = 'exec "$@" 3<&0 4>&1 </dev/null >&2'


class Event(NamedTuple):
    cycles: int
    kind: int
    stage: int
    offloaded: int
    data: bytes


class Connection(Protocol):
    def send(self, verb: int, a: int, b: int = 0, c: int = 0, data: bytes = b"") -> None: ...

    def run(self, step: int, conditions: int, trace: Trace, *, keep: bool) -> Iterator[Event]:
        """With `keep`, records may go straight to the trace's current row, and not be yielded."""

    def close(self) -> None: ...


class InProcess:
    def __init__(self, library: Path) -> None:
        self._ffi = ffi = declarations(struct.calcsize("P"))
        with about(library):
            self._library = ffi.dlopen(str(library))
        self._events: list[Event] = []
        self._trace: Trace | None = None
        self._sink = ffi.new("fb_sink *")
        self._listener = ffi.callback("fb_listener *", self._listen)
        self._library.fb_attach(self._listener, self._sink)

    def send(self, verb: int, a: int, b: int = 0, c: int = 0, data: bytes = b"") -> None:
        self._library.fb_send(verb, a, b, c, data, len(data))

    def run(self, step: int, conditions: int, trace: Trace, *, keep: bool) -> Iterator[Event]:
        if trace is not self._trace:
            self._aim(trace)
        self._sink.row = trace.current if keep else -1
        self.send(Verb.RUN, step, conditions)
        events, self._events = self._events, []
        return iter(events)

    def close(self) -> None:
        self._library.fb_forget()
        self._ffi.dlclose(self._library)  # so that the next model finds its statics fresh

    def _aim(self, trace: Trace) -> None:
        ffi, sink, self._trace = self._ffi, self._sink, trace
        self._values = ffi.new("uintptr_t[]", [v.ctypes.data for v in trace.values.values()])
        sink.values, sink.stages = int(ffi.cast("uintptr_t", self._values)), len(trace.values)
        for table in "done", "offloaded", "cycles":
            setattr(sink, table, getattr(trace, table).ctypes.data)

    def _listen(self, event: Any, data: Any) -> None:
        if self._trace:
            self._trace.pulse()
        content = self._ffi.buffer(data, event.size)[:]
        self._events.append(Event(event.cycles, event.kind, event.stage, event.offloaded, content))


class Piped:
    """What the program prints goes where the worker's own output does."""

    def __init__(
        self, command: Sequence[str], folder: Path, environment: Mapping[str, str], sanitized: bool
    ) -> None:
        script = _REDIRECT
        self._errors = tempfile.TemporaryFile() if sanitized else None  # noqa: SIM115
        if self._errors:  # the worker keeps too little of its output for a whole report
            # Opened first, since the file may be at 3 or 4, which the pipes are moved to.
            script = f"exec 9>>/dev/fd/{self._errors.fileno()}; {script} 2>&9"
        self._child = subprocess.Popen(
            ["/bin/sh", "-c", script, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[self._errors.fileno()] if self._errors else [],
            cwd=folder,
            env={**sanitizers.ENVIRONMENT, **os.environ, **environment},
        )
        assert self._child.stdin
        assert self._child.stdout
        self._requests, self._events = self._child.stdin, self._child.stdout

    def send(self, verb: int, a: int, b: int = 0, c: int = 0, data: bytes = b"") -> None:
        with suppress(BrokenPipeError):  # the next run says how it ended
            self._requests.write(_REQUEST.pack(verb, a, b, c, len(data)) + data)

    def run(self, step: int, conditions: int, trace: Trace, *, keep: bool) -> Iterator[Event]:
        self.send(Verb.RUN, step, conditions)
        with suppress(BrokenPipeError):
            self._requests.flush()
        while True:
            cycles, kind, stage, offloaded, size = _EVENT.unpack(self._read(_EVENT.size))
            if kind == On.DONE:
                return
            trace.pulse()
            yield Event(cycles, kind, stage, offloaded, self._read(size))

    def close(self) -> None:
        """It exits at the end of its requests, and so can finish any file that it writes."""
        with suppress(BrokenPipeError):
            self._requests.close()
        self._events.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(5)
        self._child.kill()
        self._child.wait()
        if self._errors:
            self._errors.close()

    def _read(self, size: int) -> bytes:
        data = self._events.read(size)
        if len(data) < size:
            ending = TargetFailure(describe_exit(self._child.wait()), crashed=True)
            raise (self._errors and sanitizers.finding(self._errors)) or ending
        return data


def try_out(command: Sequence[str], folder: Path) -> None:
    """Start a program with nothing to do. If even that fails, the C under test is not to blame."""
    problem = f"`{shlex.join(command)}` did not start"
    with about(problem, subprocess.TimeoutExpired):
        script = ["/bin/sh", "-c", _REDIRECT, "sh", *command]
        done = program.run(script, cwd=folder, timeout=120)
        if done.returncode:
            printed = done.stderr.decode(errors="replace")
            raise FirstbyteError(f"{describe_exit(done.returncode)}.\n{printed}".rstrip())
