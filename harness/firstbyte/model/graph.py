"""The whole network."""

import numpy as np
from msgspec import Struct

from ..errors import FirstbyteError, unknown
from .layers import AnyLayer, Opaque
from .tensor import Tensor

MAX_LAYERS = 4096
MAX_ACTIVATION_BYTES = 1 << 30
MAX_WEIGHT_BYTES = 1 << 28
MAX_WORK = 1 << 38


def require_within(limit: int, amount: int, what: str) -> None:
    """An importer calls this too, before it allocates what a file claims."""
    if amount > limit:
        raise FirstbyteError(f"The model has {amount:,} {what}, and the limit is {limit:,}.")


class Origin(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """The .tflite file that a model came from, which the real runtimes are given as it is."""

    file: np.ndarray
    """Its bytes."""
    tensors: dict[str, int]
    """For each input and layer, the index of the file's tensor that it equals."""

    def __post_init__(self) -> None:
        if self.file.dtype != np.uint8 or self.file.ndim != 1:
            raise FirstbyteError("The .tflite file that the model came from is not kept as bytes.")


class Model(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """Layers stand in the order they run. The class is the first maximum of the first output."""

    name: str
    inputs: tuple[Tensor, ...]
    layers: tuple[AnyLayer, ...]
    outputs: tuple[str, ...]
    arithmetic: str
    origin: Origin | None = None
    notes: tuple[str, ...] = ()
    """Sentences for every report, such as where its weights came from."""
    input_reach: int | None = None
    """How far from their zero point most random inputs lie, if uniform codes would saturate it."""

    @property
    def opaque(self) -> bool:
        """Whether some layers are known only by their shapes, so that no reference can run it."""
        return any(isinstance(layer, Opaque) for layer in self.layers)

    @property
    def nbytes(self) -> int:
        """Bytes that all layers put out for one input."""
        return sum(layer.output.nbytes for layer in self.layers)

    def __repr__(self) -> str:
        return f"<Model {self.name}: {len(self.layers)} layers, {self.arithmetic}>"

    def __post_init__(self) -> None:
        if not (self.inputs and self.outputs and self.layers):
            raise FirstbyteError("A model needs an input, an output and a layer.")
        if self.input_reach is not None and self.input_reach < 0:
            raise FirstbyteError("The reach of random inputs cannot be negative.")
        require_within(MAX_LAYERS, len(self.layers), "layers")
        require_within(MAX_LAYERS, len(self.inputs), "inputs")
        require_within(MAX_LAYERS, len(self.outputs), "outputs")
        activations = self.nbytes + sum(tensor.nbytes for tensor in self.inputs)
        require_within(MAX_ACTIVATION_BYTES, activations, "bytes of inputs and layer outputs")
        require_within(MAX_WEIGHT_BYTES, sum(x.weight_bytes for x in self.layers), "weights")
        require_within(MAX_WORK, sum(x.work for x in self.layers), "multiply-accumulates and taps")

        # Names become file names, and some file systems ignore case.
        defined: dict[str, Tensor] = {}

        def define(tensor: Tensor) -> None:
            if defined.get(tensor.name.lower()):
                raise FirstbyteError(f"The name {tensor.name!r} is used twice, letter case aside.")
            defined[tensor.name.lower()] = tensor

        for tensor in self.inputs:
            define(tensor)
        for layer in self.layers:
            for source in layer.inputs:
                if defined.get(source.name.lower()) != source:
                    raise FirstbyteError(
                        f"{layer.name} reads {source}, which is no input or earlier layer."
                    )
            define(layer.output)
        names = [layer.name for layer in self.layers]
        for name in self.outputs:
            if name not in names:
                raise unknown("layer", name, names)
