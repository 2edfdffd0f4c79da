"""What the runtimes share: they run a whole .tflite file, and keep every tensor."""

from abc import abstractmethod
from collections.abc import Sequence
from importlib import metadata
from typing import Protocol

import numpy as np

from firstbyte.diagnose.case import model_of
from firstbyte.errors import FirstbyteError
from firstbyte.formats import tflite
from firstbyte.model import Array, Layer, Model
from firstbyte.model.layers import Activation, Add, Softmax, Sub, Weighted
from firstbyte.reference.overflow import can_overflow
from firstbyte.reference.parameters import binary_ratios, weighted_ratios
from firstbyte.target import Batch, Job, Runner, Target, Trace


class Interpreter(Protocol):
    input_types: Sequence[tuple[Sequence[int], type]]
    """The shape and type of each of the file's inputs."""

    def invoke(self, inputs: Sequence[Array]) -> None: ...

    def tensor(self, index: int) -> Array: ...


class Runtime(Target):
    suspect = "the choice of golden model"
    package: str
    extra: str
    largest_ratio = 2.0**18
    """Past this, a bias's scale in float32 is too far from the true one, and is refused."""

    @abstractmethod
    def open(self, file: bytes, model: Model) -> Interpreter: ...

    def tools(self) -> Sequence[str]:
        try:
            return [f"{self.package} {metadata.version(self.package)}"]
        except metadata.PackageNotFoundError:
            raise FirstbyteError(
                f"{self.package} is not installed. Install firstbyte's `{self.extra}` extra: "
                f"pip install 'path/to/firstbyte[{self.extra}]'"
            ) from None

    def accept(self, model: Model) -> None:
        """It runs the whole file, so the reference cannot stand in for a part."""
        lacking = {
            f"{layer.output.dtype} {layer.op}": None
            for layer in model.layers
            if self.declines(layer)
        }
        if lacking:
            raise FirstbyteError(f"these are unsupported: {', '.join(lacking)}.")

    def avoids(self, layer: Layer) -> bool:
        """What it could abort on or leave undefined, and what no .tflite file can say."""
        if self.declines(layer) or can_overflow(layer):
            return True
        if isinstance(layer, Weighted) and weighted_ratios(layer).max() > self.largest_ratio:
            return True
        if isinstance(layer, Softmax) and layer.inputs[0].shape[-1] >= 512:
            return True  # so many equal logits abort it
        if isinstance(layer, Add | Sub) and binary_ratios(layer)[-1] >= 1:
            return True
        if isinstance(layer, Activation) and layer.function == "hard_swish":
            scale = layer.inputs[0].scale
            if not (2**-20 < scale < 2**7 and scale / layer.output.scale > 2**-8):
                return True  # it would shift a 16-bit value by 16 bits or more
        try:
            tflite.to_tflite(model_of([layer], layer.name, "tflm"))
        except FirstbyteError:
            return True
        return False

    def load(self, job: Job) -> Runner:
        origin = tflite.to_tflite(job.model)
        try:
            interpreter = self.open(origin.file.tobytes(), job.model)
        except (ValueError, RuntimeError) as error:
            raise FirstbyteError(f"it refuses {job.model.name}: {str(error).strip()}") from None
        inputs = list(zip(job.model.inputs, interpreter.input_types, strict=True))

        def run(batch: Batch, trace: Trace) -> None:
            for index in range(len(batch)):
                trace.begin(index)
                # A file with float inputs quantizes these back to the very same codes.
                interpreter.invoke(
                    [
                        np.reshape(tensor.dequantize(codes) if kind is np.float32 else codes, shape)
                        for tensor, (shape, kind) in inputs
                        for codes in [batch.given[tensor.name][index]]
                    ]
                )
                for layer in job.layers:
                    trace.record(layer.name, interpreter.tensor(origin.tensors[layer.name]).ravel())

        return run
