"""Running any model through an ES module, in one long-lived node process."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from ...errors import FirstbyteError, TargetFailure
from ...formats.model_file import describe
from ...model import CLASS, Array
from ..process import describe_exit
from ..protocol import Batch, Job, Runner, Target
from ..tools import NODE
from ..trace import Trace

_HOST = Path(__file__).with_name("js_host.mjs")
_ERROR = -1


class JsModule(Target):
    """The module exports load(model), which returns run(given, tap)."""

    isolates = True

    def __init__(self, module: Path) -> None:
        self._module = module.absolute()

    def tools(self) -> Sequence[str]:
        return [f"node {NODE.version}"]

    def load(self, job: Job) -> Runner:
        return _Node(self._module, job)


class _Node:
    """The other end of js_host.mjs, which describes the messages."""

    def __init__(self, module: Path, job: Job) -> None:
        # Pipes of our own, so that the module may print what it likes.
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        self._process = subprocess.Popen(
            [*NODE.command, _HOST, module.as_uri(), str(their_in), str(their_out)],
            pass_fds=(their_in, their_out),
        )
        os.close(their_in)
        os.close(their_out)
        self._requests, self._replies = os.fdopen(our_out, "wb"), os.fdopen(our_in, "rb")

        self._layers = job.layers
        names = [layer.name for layer in job.layers]
        sources = {source.name: source for layer in job.layers for source in layer.inputs}
        model, arrays = describe(
            {
                "name": job.model.name,
                "arithmetic": job.arithmetic,
                "inputs": [source for name, source in sources.items() if name not in names],
                "layers": job.layers,
                "outputs": [name for name in job.model.outputs if name in names] or names[-1:],
            }
        )
        try:
            self._send({"model": model}, arrays)
            self._receive()
        except TargetFailure as failure:
            raise FirstbyteError(f"{module} did not load: {failure}") from None

    def __call__(self, batch: Batch, trace: Trace) -> None:
        for index in range(len(batch)):
            trace.begin(index)
            self._send({}, {name: codes[index] for name, codes in batch.given.items()})
            while (message := self._receive())[0] < len(self._layers):
                output = self._layers[message[0]].output
                trace.record(output.name, np.frombuffer(message[1], output.dtype))
            if message[1]:
                trace.record(CLASS, np.frombuffer(message[1], np.int32))

    def _send(self, header: dict[str, object], arrays: dict[str, Array]) -> None:
        listed = [(name, array.dtype.name, array.size) for name, array in arrays.items()]
        text = msgspec.json.encode({**header, "arrays": listed})
        try:
            self._requests.write(np.int32(len(text)).tobytes() + text)
            self._requests.writelines(array.tobytes() for array in arrays.values())
            self._requests.flush()
        except BrokenPipeError:
            raise self._death() from None

    def _receive(self) -> tuple[int, bytes]:
        tag, size = np.frombuffer(self._read(8), np.int32).tolist()
        payload = self._read(size)
        if tag == _ERROR:
            raise TargetFailure(payload.decode(errors="replace"))
        return tag, payload

    def _read(self, size: int) -> bytes:
        data = self._replies.read(size)
        if len(data) < size:
            raise self._death()
        return data

    def _death(self) -> TargetFailure:
        return TargetFailure(f"node ended: {describe_exit(self._process.wait())}")
