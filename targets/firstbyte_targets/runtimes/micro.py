"""TensorFlow Lite for Microcontrollers, with its reference kernels."""

from collections.abc import Sequence

from firstbyte.formats.tflite.node import relu_clamp
from firstbyte.model import Array, Layer, Model
from firstbyte.model.layers import OPERATORS, Activation

from .runtime import Interpreter, Runtime


class Micro(Runtime):
    name = own_arithmetic = "tflm"
    description = "TensorFlow Lite for Microcontrollers"
    package, extra = "tflite-micro", "tflm"
    # It trusts a space-to-batch's stored shape, pads with 0, and gives wrong bytes with no error.
    operators = tuple(op for op in OPERATORS if op not in ("space_to_batch", "neurons"))
    dtypes = ("int8",)

    def declines(self, layer: Layer) -> bool:
        if layer.op == "quantize":
            return layer.inputs[0].dtype == layer.output.dtype == "uint8"
        if isinstance(layer, Activation) and layer.function == "relu":
            # Its RELU6 ignores the output's scale and zero point, and it has no other kind.
            kept = layer.inputs[0].quantization == layer.output.quantization
            if not kept and layer.clamp != relu_clamp("RELU", layer.output):
                return True
        return super().declines(layer)

    def avoids(self, layer: Layer) -> bool:
        # From this scale on, it saturates even a real 0, and gives its lowest code for that.
        is_sigmoid = isinstance(layer, Activation) and layer.function in ("logistic", "tanh")
        return (is_sigmoid and layer.inputs[0].scale >= 8) or super().avoids(layer)

    def open(self, file: bytes, model: Model) -> Interpreter:
        return _Interpreter(file, model)


class _Interpreter:
    def __init__(self, file: bytes, model: Model) -> None:
        from tflite_micro.python.tflite_micro import runtime

        tensors = model.nbytes + sum(tensor.nbytes for tensor in model.inputs)
        self._micro = runtime.Interpreter.from_bytes(
            file,
            arena_size=(1 << 20) + len(file) + 8 * tensors,
            intrepreter_config=runtime.InterpreterConfig.kPreserveAllTensors,  # their spelling
        )
        details = map(self._micro.get_input_details, range(len(model.inputs)))
        self.input_types: Sequence[tuple[Sequence[int], type]] = [
            (each["shape"], each["dtype"]) for each in details
        ]

    def invoke(self, inputs: Sequence[Array]) -> None:
        for slot, values in enumerate(inputs):
            self._micro.set_input(values, slot)
        self._micro.invoke()

    def tensor(self, index: int) -> Array:
        values: Array = self._micro.GetTensor(index, 0)["tensor_data"]
        return values
