"""Running any model through a C library that implements firstbyte_kernels.h."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from ...errors import TargetFailure
from ...model import CLASS, Array, Layer
from ..protocol import Batch, Job, Runner, Target
from ..tools import CC
from ..trace import Trace
from .c_layers import declarations, fields

_JUNK = 0x5A
_GUARD = bytes([_JUNK]) * 64


class KernelLibrary(Target):
    operators = ("conv", "dense", "max_pool")
    dtypes = ("int8",)
    arithmetics = ("float32",)
    isolates = True

    @abstractmethod
    def compile(self) -> Path:
        """Build the shared library."""

    def tools(self) -> Sequence[str]:
        return [CC.version]

    def build(self) -> None:
        self._library = self.compile()

    def load(self, job: Job) -> Runner:
        return _Interpreter(self._library, job)


class _Buffer:
    """Memory for C to write, between guard bytes. It starts as junk, so unwritten bytes show."""

    def __init__(self, ffi: Any, size: int) -> None:
        self._memory = bytearray([_JUNK]) * (size + 2 * len(_GUARD))
        self.codes = np.frombuffer(self._memory, np.int8, size, len(_GUARD))
        self.pointer = ffi.from_buffer("int8_t[]", self.codes)

    @property
    def intact(self) -> bool:
        return self._memory.startswith(_GUARD) and self._memory.endswith(_GUARD)


class _Step:
    """One layer, bound to its C function."""

    def __init__(self, ffi: Any, library: Any, layer: Layer) -> None:
        self._constants: list[object] = []  # a struct's pointers do not keep their arrays alive

        def pointer(c_type: str, array: Array) -> object:
            self._constants.append(ffi.from_buffer(f"{c_type}[]", array))
            return self._constants[-1]

        self.name, self.source, self.symbol = layer.name, layer.inputs[0].name, f"fb_{layer.op}"
        self.function = getattr(library, self.symbol)
        self.struct = ffi.new(ffi.typeof(self.function).args[0], fields(layer, pointer))
        scratch_size = getattr(library, f"{self.symbol}_scratch", lambda _: 0)
        self.scratch = _Buffer(ffi, scratch_size(self.struct))
        self.output = _Buffer(ffi, layer.output.size)
        self.shaped = self.output.codes.reshape(1, *layer.output.shape)


class _Interpreter:
    def __init__(self, path: Path, job: Job) -> None:
        self._ffi = cast(Any, declarations())
        self._library = self._ffi.dlopen(str(path))
        self._steps = [_Step(self._ffi, self._library, layer) for layer in job.layers]
        self._logits = next((s for s in self._steps if s.name == job.model.outputs[0]), None)
        self._has_bench = hasattr(self._library, "fb_bench_power_on")
        if self._has_bench:
            self._library.fb_bench_power_on(job.seed % 2**32)

    def __call__(self, batch: Batch, trace: Trace) -> None:
        tensors = {step.name: step.output.pointer for step in self._steps}
        for index in range(len(batch)):
            trace.begin(index)
            for name, codes in batch.given.items():
                tensors[name] = self._ffi.from_buffer("int8_t[]", codes[index])
            for step in self._steps:
                self._run(step, tensors[step.source], trace)
            if logits := self._logits:
                picked = self._library.fb_argmax(tensors[logits.name], logits.shaped.size)
                trace.record(CLASS, np.array([picked], np.int32))

    def _run(self, step: _Step, source: object, trace: Trace) -> None:
        step.output.codes.fill(_JUNK)
        transfers, cycles = self._counters()
        status = step.function(step.struct, source, step.output.pointer, step.scratch.pointer)
        if self._has_bench and (fault := self._library.fb_bench_fault()):
            raise TargetFailure(self._ffi.string(fault).decode(errors="replace").rstrip("."))
        if status:
            name = self._ffi.string(self._ffi.cast("fb_status", status))
            raise TargetFailure(f"{step.symbol} returned {name}")
        if not (step.output.intact and step.scratch.intact):
            buffer = "scratch memory" if step.output.intact else "output"
            raise TargetFailure(f"{step.symbol} wrote outside its {buffer}")
        transfers_now, cycles_now = self._counters()
        trace.record(
            step.name, step.shaped, offloaded=transfers_now > transfers, cycles=cycles_now - cycles
        )

    def _counters(self) -> tuple[int, int]:
        if not self._has_bench:
            return 0, 0
        return self._library.fb_bench_transfers(), self._library.fb_bench_cycles()
