"""Running a function of a JavaScript module, in one long-lived node process."""

import socket
import struct
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from ....errors import FirstbyteError, TargetFailure
from ....formats.model_file import describe
from ....model import Array
from ...process import describe_exit
from ...protocol import Batch, Job, Runner
from ...tools import NODE
from ...trace import Trace
from .recorder import Recorder
from .target import FunctionTarget, own_part

_HOST = Path(__file__).with_name("host.mjs")
_LENGTHS = struct.Struct("II")


class JsModule(FunctionTarget):
    def tools(self) -> list[str]:
        return [*super().tools(), f"node {NODE.version}"]

    def load(self, job: Job) -> Runner:
        node, recorder = _start(self.module, self.folder), Recorder(self, job.model)
        model, arrays = describe(None if self.fixed_model else own_part(job))
        try:
            node.send({"name": self.function, "model": model}, arrays)
            node.receive()
        except TargetFailure as failure:
            raise FirstbyteError(f"{self.module} did not load: {failure}") from None

        def run(batch: Batch, trace: Trace) -> None:
            recorder.begin(trace, 0)
            node.send({"count": len(batch)}, self.given(job, batch))
            for index in range(len(batch)):
                recorder.begin(trace, index)
                while (reply := node.receive())[0] is not None:
                    recorder.tap(*reply)
                recorder.returned(reply[1])

        return run


class _Reply(msgspec.Struct):
    name: str | None = None
    dtype: str | None = None
    shape: tuple[int, ...] = ()
    error: str | None = None


class _Node:
    """The other end of host.mjs, which describes the messages. It ends with its worker."""

    def __init__(self, module: Path, folder: Path) -> None:
        ours, theirs = socket.socketpair()  # so that the module may print what it likes
        with ours, theirs:
            self._process = subprocess.Popen(
                [*NODE.command, _HOST, module, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                cwd=folder,
            )
            self._channel = ours.makefile("rwb")

    def send(self, header: dict[str, object], arrays: Mapping[str, Array]) -> None:
        listed = [(name, array.dtype.name, array.size) for name, array in arrays.items()]
        text = msgspec.json.encode({**header, "arrays": listed})
        try:
            self._channel.write(np.uint32(len(text)).tobytes() + text)
            self._channel.writelines(array.tobytes() for array in arrays.values())
            self._channel.flush()
        except ConnectionError:
            raise self._death() from None

    def receive(self) -> tuple[str | None, Array | None]:
        """A tap's name and values or, with no name, what the function returned."""
        text, data = map(self._read, _LENGTHS.unpack(self._read(_LENGTHS.size)))
        reply = msgspec.json.decode(text, type=_Reply)
        if reply.error is not None:
            raise TargetFailure(reply.error)
        values = np.frombuffer(data, reply.dtype).reshape(reply.shape) if reply.dtype else None
        return reply.name, values

    def _read(self, size: int) -> bytes:
        with suppress(ConnectionError):
            if len(data := self._channel.read(size)) == size:
                return data
        raise self._death()

    def _death(self) -> TargetFailure:
        return TargetFailure(f"node ended: {describe_exit(self._process.wait())}")


_start = cache(_Node)
"""A worker loads model after model into the same node, whose compiled code stays warm."""
