"""Running any model through a C library that implements firstbyte_kernels.h."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

import numpy as np

from ....model import CLASS, Array, Layer, Tensor
from ....model.layers import OPERATORS, Binary
from ....reference import find_arithmetic, prepare
from ...protocol import Batch, Job
from ...trace import Trace, stages
from .conditions import Conditions
from .connection import Connection, On
from .members import arithmetic_code, describe
from .memory import Block
from .recipe import Recipe
from .target import CTarget
from .trial import Checks, Given, Trial


class _Interpreter(Trial):
    """The bench walks a list of steps, and hands back only if a kernel is missing or declines."""

    def __init__(self, connection: Connection, pointer_size: int, job: Job, checks: Checks) -> None:
        super().__init__(connection, pointer_size, job, checks)
        self._stages = stages(job.model)
        arithmetic = find_arithmetic(job.arithmetic)
        self._reference = cache(lambda layer: prepare(layer, arithmetic))
        self._outputs = {x.name: self.memory.reserve(x.output.nbytes) for x in job.layers}
        self._given: dict[str, Block] = {}
        self._first: Block | None = None
        self._after: dict[str, Block | None] = {}
        self._in_hardware: dict[str, bool] = {}

    def __call__(self, batch: Batch, trace: Trace, rows: Sequence[int] = ()) -> None:
        if batch.given.keys() != self._given.keys():
            self._given = {n: self.memory.reserve(c[0].nbytes) for n, c in batch.given.items()}
            self._prepare_steps()
        super().__call__(batch, trace, rows)
        if self._in_hardware:
            trace.remark(_requantized_where(self._in_hardware))

    def run(self, given: Given, conditions: Conditions, trace: Trace, *, keep: bool) -> None:
        for name, block in self._given.items():
            self.memory.write(block, given[name].tobytes())
        known, step = dict(given), self._first
        while step is not None:
            events, step = self.events(step, conditions, trace, keep), None
            for cycles, kind, stage, offloaded, data in events:
                name = self._stages[stage]
                if kind == On.RECORD:
                    slot = trace.values[name]
                    codes = np.frombuffer(data, slot.dtype).reshape(1, *slot.shape[1:])
                    known.setdefault(name, codes[0])
                    if keep:
                        trace.record(name, codes, offloaded=bool(offloaded), cycles=cycles)
                elif kind in (On.CODES, On.SUMS):
                    self._in_hardware[name] = kind == On.CODES
                elif kind == On.DECLINE:
                    step = self._after[name]
                    if keep:
                        self._decline(name, trace)
                    if step is not None and name not in known:
                        known[name] = self._stand_in(self.job.model.layers[stage], known, trace)

    def _decline(self, name: str, trace: Trace) -> None:
        trace.decline(name)
        if name == self.job.model.outputs[0]:  # or picking a class could be all that is compared
            trace.decline(CLASS)

    def _stand_in(self, layer: Layer, known: Given, trace: Trace) -> Array:
        sources = (
            known[s.name] if s.name in known else trace.values[s.name][trace.current]
            for s in layer.inputs
        )
        codes: Array = self._reference(layer)(*(source[None] for source in sources))[0]
        self.memory.write(self._outputs[layer.name], codes.tobytes())
        return codes

    def _prepare_steps(self) -> None:
        """From the last to the first, since each points to the next."""
        memory, arithmetic = self.memory, arithmetic_code(self.job.arithmetic)
        blocks = self._outputs | self._given
        self._first = None

        def operands(*pairs: tuple[Tensor, Block]) -> Block | None:
            chain = None
            for tensor, codes in reversed(pairs):
                members = {"codes": codes, "size": tensor.nbytes, "next": chain}
                chain = memory.struct(
                    "fb_operand", {**members, "flip": 128 * (tensor.dtype == "uint8")}
                )
            return chain

        def step(name: str, op: str, **members: object) -> None:
            self._after[name] = self._first
            members |= {"next": self._first, "stage": self._stages.index(name)}
            function = memory.keep(f"fb_{op}\0".encode())
            self._first = memory.struct("fb_step", {**members, "function": function})

        for logits in (x.output for x in self.job.layers if x.name == self.job.model.outputs[0]):
            step(
                CLASS,
                "argmax",
                layer=np.array([logits.size], np.int32),
                inputs=operands((logits, blocks[logits.name])),
                output=memory.struct("fb_operand", {"codes": memory.reserve(4), "size": 4}),
                parts=1,
            )
        for layer in reversed(self.job.layers):
            call = describe(layer, arithmetic)
            sources = [(source, blocks[source.name]) for source in layer.inputs]
            if isinstance(layer, Binary) and (constant := layer.constant):
                kept = constant.tensor, memory.keep(constant.codes.tobytes())
                sources.insert(0 if constant.first else 1, kept)
            step(
                layer.name,
                layer.op,
                layer=memory.struct(f"fb_{call.struct}_layer", call.members),
                inputs=operands(*sources),
                output=operands((layer.output, self._outputs[layer.name])),
                parts=call.parts,
            )


def _requantized_where(in_hardware: Mapping[str, bool]) -> str:
    others = [name for name in in_hardware if not in_hardware[name]]
    if 0 < len(others) < len(in_hardware):
        return f"requantized in hardware, except in firmware: {', '.join(others)}"
    return f"every layer on the accelerator was requantized in {'firm' if others else 'hard'}ware"


class KernelLibrary(CTarget):
    operators: Collection[str] | None = OPERATORS
    dtypes: Collection[str] | None = ("int8", "uint8")
    isolates = True

    bench = "kernels"
    trial = _Interpreter

    def in_process(self, recipe: Recipe) -> bool:
        return not (recipe.sanitize or recipe.toolchain.emulator)
