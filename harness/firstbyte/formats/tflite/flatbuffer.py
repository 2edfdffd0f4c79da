"""A `Graph` to and from the bytes of a .tflite file, through the schema package."""

import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

import flatbuffers
import numpy as np
import tflite

from ...errors import FirstbyteError
from ...model import Array
from ...model.graph import MAX_LAYERS
from .graph import OPTIONS, FileTensor, Graph, Operator

IDENTIFIER = b"TFL3"
_MOST_TENSORS, _MOST_AXES = 8 * MAX_LAYERS, 8
_TYPES = {
    number: name.lower() for name, number in vars(tflite.TensorType).items() if name.isupper()
}
_QUANTIZED_DIMENSION = 16
"""Where that field's offset lies in its table."""
_READABLE = ("int8", "uint8", "int32", "int64", "float32")


def read(file: bytes) -> Graph:
    if file[4:8] != IDENTIFIER:
        raise FirstbyteError("it is not a TensorFlow Lite file." if file else "it is empty.")
    try:
        return _read(file)
    except (struct.error, ValueError, TypeError, IndexError, AttributeError, OverflowError):
        raise FirstbyteError("it is damaged, or cut short.") from None


def _read(file: bytes) -> Graph:
    model = tflite.Model.GetRootAs(file)
    if not model.SubgraphsLength():
        raise FirstbyteError("it holds no graph.")
    graph = model.Subgraphs(0)
    if max(graph.TensorsLength(), graph.OperatorsLength()) > _MOST_TENSORS:
        raise FirstbyteError(
            f"it has more than the limit of {_MOST_TENSORS:,} tensors or operators."
        )
    tensors = [_tensor(graph.Tensors(i), model, file) for i in range(graph.TensorsLength())]

    room = 8 * _MOST_TENSORS  # operators can share one long vector

    def indices(vector: Array | int, lowest: int = 0) -> list[int]:
        nonlocal room
        room -= len(numbers := _vector(vector))
        if (
            room < 0
            or len(numbers) > MAX_LAYERS
            or not all(lowest <= i < len(tensors) for i in numbers)
        ):
            raise IndexError
        return [int(number) for number in numbers]

    operators = []
    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        name = _operator_name(model.OperatorCodes(operator.OpcodeIndex()))
        reads, writes = indices(operator.InputsAsNumpy(), -1), indices(operator.OutputsAsNumpy())
        operators.append(Operator(name, reads, writes, _options(name, operator)))
    return Graph(
        tensors, operators, indices(graph.InputsAsNumpy()), indices(graph.OutputsAsNumpy())
    )


def _vector(values: Array | int) -> Array:
    """The schema package gives 0 for a vector that is absent."""
    return values if isinstance(values, np.ndarray) else np.zeros(0, np.int64)


def _tensor(tensor: Any, model: Any, file: bytes) -> FileTensor:
    if tensor.ShapeLength() > _MOST_AXES:
        raise ValueError
    shape = tuple(_vector(tensor.ShapeAsNumpy()).tolist())
    dtype = _TYPES.get(tensor.Type(), f"type {tensor.Type()}")
    found = FileTensor((tensor.Name() or b"")[:200].decode(errors="replace"), shape, dtype)
    signature = _vector(tensor.ShapeSignatureAsNumpy())[: len(shape)].tolist()
    found.free_axes = tuple(axis for axis, n in enumerate(signature) if (n, shape[axis]) == (-1, 1))
    if tensor.Sparsity():
        found.dtype = f"sparse {dtype}"
    if quantization := tensor.Quantization():
        found.scales = _vector(quantization.ScaleAsNumpy())
        found.zero_points = _vector(quantization.ZeroPointAsNumpy())
    buffer = model.Buffers(tensor.Buffer())
    data = _vector(buffer.DataAsNumpy())
    if buffer.Offset() > 1:  # it lies after the flatbuffer
        data = np.frombuffer(file, np.uint8, buffer.Size(), buffer.Offset())
    if found.dtype in _READABLE and (data.size or not math.prod(shape)):
        found.data = data.view(np.dtype(dtype).newbyteorder("<")).reshape(shape)
    return found


def _operator_name(code: Any) -> str:
    number = max(code.BuiltinCode(), code.DeprecatedBuiltinCode())
    name: str = tflite.utils.BUILTIN_OPCODE2NAME.get(number, f"operator {number}")
    if name == "CUSTOM":
        return f"the custom operator {(code.CustomCode() or b'')[:80].decode(errors='replace')!r}"
    return name


def _options(name: str, operator: Any) -> dict[str, Any]:
    table = operator.BuiltinOptions()
    if name not in OPTIONS or table is None:
        return {}
    options = getattr(tflite, OPTIONS[name])()
    options.Init(table.Bytes, table.Pos)
    adder = f"{OPTIONS[name]}Add"
    fields = [each.removeprefix(adder) for each in vars(tflite) if each.startswith(adder)]
    return {
        field: _vector(getattr(options, f"{field}AsNumpy")())
        if hasattr(options, f"{field}AsNumpy")
        else getattr(options, field)()
        for field in fields
    }


def repaired(file: bytes) -> bytes:
    """Old converters gave a depthwise layer's bias a channel axis of 3, which LiteRT refuses."""
    copy = bytearray(file)
    graph = tflite.Model.GetRootAs(file).Subgraphs(0)
    for tensor in map(graph.Tensors, range(graph.TensorsLength())):
        quantization = tensor.Quantization()
        if tensor.ShapeLength() == 1 and quantization and quantization.QuantizedDimension():
            table = quantization._tab
            struct.pack_into("<i", copy, table.Pos + table.Offset(_QUANTIZED_DIMENSION), 0)
    return bytes(copy)


def write(graph: Graph) -> bytes:
    builder = flatbuffers.Builder()

    def table(kind: str, **fields: object) -> int:
        values = {name: _placed(builder, value) for name, value in fields.items()}
        getattr(tflite, f"{kind}Start")(builder)
        for name, value in values.items():
            getattr(tflite, f"{kind}Add{name}")(builder, value)
        return int(getattr(tflite, f"{kind}End")(builder))

    def tables(make: Callable[..., int], items: Sequence[object]) -> int:
        offsets = [make(item) for item in items]
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return int(builder.EndVector())

    def buffer(data: Array | None) -> int:
        if data is None:
            return table("Buffer")
        builder.Prep(16, data.nbytes)  # the runtimes read it in place
        stored = data.astype(data.dtype.newbyteorder("<"))
        return table("Buffer", Data=np.frombuffer(stored.tobytes(), np.uint8))

    def tensor(index: int) -> int:
        each = graph.tensors[index]
        quantization = table(
            "QuantizationParameters",
            Scale=np.asarray(each.scales, np.float32),
            ZeroPoint=np.asarray(each.zero_points, np.int64),
            # Only a depthwise filter has its channels last, and only it has a first axis of 1.
            QuantizedDimension=3 if len(each.scales) > 1 and each.shape[0] == 1 else 0,
        )
        kind = getattr(tflite.TensorType, each.dtype.upper())
        return table(
            "Tensor",
            Name=each.name,
            Shape=each.shape,
            Type=kind,
            Buffer=index + 1,
            Quantization=quantization,
        )

    def code(name: str) -> int:
        number = getattr(tflite.BuiltinOperator, name)
        return table("OperatorCode", BuiltinCode=number, DeprecatedBuiltinCode=min(number, 127))

    def operator(each: Operator) -> int:
        options = {}
        if kind := OPTIONS.get(each.name):
            options["BuiltinOptions"] = table(kind, **each.options)
            options["BuiltinOptionsType"] = getattr(tflite.BuiltinOptions, kind)
        index = names.index(each.name)
        return table(
            "Operator", OpcodeIndex=index, Inputs=each.inputs, Outputs=each.outputs, **options
        )

    names = list(dict.fromkeys(each.name for each in graph.operators))
    buffers = tables(buffer, [None, *(each.data for each in graph.tensors)])
    subgraph = table(
        "SubGraph",
        Tensors=tables(tensor, range(len(graph.tensors))),
        Operators=tables(operator, graph.operators),
        Inputs=graph.inputs,
        Outputs=graph.outputs,
    )
    root = table(
        "Model",
        Version=3,
        OperatorCodes=tables(code, names),
        Subgraphs=tables(int, [subgraph]),
        Buffers=buffers,
    )
    builder.Finish(root, IDENTIFIER)
    return bytes(builder.Output())


def _placed(builder: Any, value: object) -> object:
    """Strings and vectors go into the buffer before the table that points to them."""
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, list | tuple):
        value = np.array(value, np.int32)
    return builder.CreateNumpyVector(value) if isinstance(value, np.ndarray) else value
