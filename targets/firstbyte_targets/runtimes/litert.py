"""LiteRT: its reference kernels, its optimized ones, and its XNNPACK delegate."""

import warnings
from collections.abc import Sequence

from firstbyte.formats.tflite import flatbuffer
from firstbyte.model import Array, Model

from .runtime import Interpreter, Runtime


class Litert(Runtime):
    name = own_arithmetic = "litert"
    description = "LiteRT's reference kernels"
    package, extra = "ai-edge-litert", "litert"
    dtypes = ("int8", "uint8")
    resolver = "BUILTIN_REF"

    def open(self, file: bytes, model: Model) -> Interpreter:
        return _Interpreter(flatbuffer.repaired(file), self.resolver)


class LitertOptimized(Litert):
    name = own_arithmetic = "litert-opt"
    description = "LiteRT's optimized kernels"
    resolver = "BUILTIN_WITHOUT_DEFAULT_DELEGATES"


class Xnnpack(Litert):
    name = own_arithmetic = "xnnpack"
    description = "LiteRT as it runs by default, with the XNNPACK delegate"
    resolver = "BUILTIN"
    largest_ratio = 255.99  # it refuses 256, and forms the ratio in float32


class _Interpreter:
    def __init__(self, file: bytes, resolver: str) -> None:
        from ai_edge_litert.interpreter import Interpreter, OpResolverType

        with warnings.catch_warnings(action="ignore"):  # that keeping every tensor costs memory
            self._litert = Interpreter(
                model_content=file,
                num_threads=1,
                experimental_op_resolver_type=OpResolverType[resolver],
                experimental_preserve_all_tensors=True,
            )
        self._litert.allocate_tensors()
        self._inputs = self._litert.get_input_details()
        self.input_types: Sequence[tuple[Sequence[int], type]] = [
            (each["shape"], each["dtype"]) for each in self._inputs
        ]

    def invoke(self, inputs: Sequence[Array]) -> None:
        for details, values in zip(self._inputs, inputs, strict=True):
            self._litert.set_tensor(details["index"], values)
        self._litert.invoke()

    def tensor(self, index: int) -> Array:
        values: Array = self._litert.get_tensor(index)
        return values
