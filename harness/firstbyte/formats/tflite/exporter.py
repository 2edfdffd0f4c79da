"""A model as a .tflite file. What TensorFlow Lite cannot say in one operator takes two or three."""

from functools import singledispatchmethod
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from ...errors import FirstbyteError
from ...model import Array, Layer, Model, Origin, Tensor
from ...model import layers as ops
from ...model.tensor import with_rank
from . import flatbuffer
from .graph import FUSED, RELU_BOUNDS, SAME, VALID, FileTensor, Graph, Operator
from .node import relu_clamp

Shape = tuple[int, ...]


def to_tflite(model: Model) -> Origin:
    """The file that the model came from, if it came from one."""
    if model.origin:
        return model.origin
    writer = _Writer()
    for tensor in model.inputs:
        writer.indices[tensor.name] = writer.declare(tensor, _file_shape(tensor))
    for layer in model.layers:
        if not {tensor.dtype for tensor in (*layer.inputs, layer.output)} <= {"int8", "uint8"}:
            raise _inexpressible(layer, "codes of more than 8 bits")
        writer.indices[layer.name] = writer.write(layer)
    inputs = [writer.indices[tensor.name] for tensor in model.inputs]
    outputs = [writer.indices[name] for name in model.outputs]
    file = flatbuffer.write(Graph(writer.tensors, writer.operators, inputs, outputs))
    return Origin(np.frombuffer(file, np.uint8), writer.indices)


class _Writer:
    def __init__(self) -> None:
        self.tensors: list[FileTensor] = []
        self.operators: list[Operator] = []
        self.indices: dict[str, int] = {}

    def declare(self, tensor: Tensor, shape: Shape, data: Array | None = None) -> int:
        quantization = np.array([tensor.scale]), np.array([tensor.zero_point])
        return self._add(FileTensor(tensor.name, shape, tensor.dtype, *quantization, data))

    def _add(self, tensor: FileTensor) -> int:
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def _numbers(self, values: ArrayLike) -> int:
        data = np.array(values, np.int32)
        return self._add(FileTensor("", data.shape, "int32", data=data))

    def _code(self, like: Tensor, code: int) -> int:
        return self.declare(replace(like, name="constant"), (1,), np.array([code], like.dtype))

    def _apply(
        self, name: str, inputs: list[int], output: Tensor, shape: Shape, **options: Any
    ) -> int:
        self.operators.append(Operator(name, inputs, [self.declare(output, shape)], options))
        return len(self.tensors) - 1

    def _read(self, tensor: Tensor, rank: int | None = None) -> int:
        """An earlier tensor, reshaped if the file does not have it in this many axes."""
        index = self.indices[tensor.name]
        shape = _file_shape(tensor) if rank is None else with_rank(tensor.shape, rank)
        if self.tensors[index].shape == shape:
            return index
        return self._apply("RESHAPE", [index, self._numbers(shape)], tensor, shape)

    @singledispatchmethod
    def write(self, layer: Layer) -> int:
        """Returns the index of the tensor that holds its codes."""
        raise _inexpressible(layer, f"{layer.op} layer")

    @write.register
    def _weighted(self, layer: ops.Weighted) -> int:
        (source,), output, weights = layer.inputs, layer.output, layer.weights
        unsigned = source.dtype == "uint8"
        if layer.integer or source.dtype != output.dtype:
            raise _inexpressible(layer, "integer multipliers, nor a change of type")
        if len(layer.weight_scales) > 1 if unsigned else layer.weight_zero_point:
            raise _inexpressible(layer, "uint8 weights by channel, nor int8 ones with a zero point")
        options = {"FusedActivationFunction": _fused(layer)}
        if isinstance(layer, ops.Conv | ops.Depthwise):
            name, image, shape = "CONV_2D", *self._windowed(layer, options)
            options["DilationHFactor"], options["DilationWFactor"] = layer.window.dilation
            if isinstance(layer, ops.Depthwise):
                name, weights = "DEPTHWISE_CONV_2D", np.moveaxis(weights, 0, -1)[None]
                options["DepthMultiplier"] = layer.multiplier
        else:
            name, image = "FULLY_CONNECTED", self.indices[source.name]
            shape = output.size // len(weights), len(weights)

        scales, zeros = layer.weight_scales, np.zeros(len(layer.weight_scales), int)
        codes = (weights.astype(np.int16) + 128 * unsigned).astype(source.dtype)
        zero_points = zeros + layer.weight_zero_point + 128 * unsigned
        filters = FileTensor("", codes.shape, source.dtype, scales, zero_points, codes)
        bias = FileTensor("", layer.bias.shape, "int32", scales * source.scale, zeros, layer.bias)
        return self._apply(
            name, [image, self._add(filters), self._add(bias)], output, shape, **options
        )

    @write.register
    def _pool(self, layer: ops.Pool) -> int:
        options = {"FusedActivationFunction": _fused(layer)}
        options["FilterHeight"], options["FilterWidth"] = layer.window.kernel
        image, shape = self._windowed(layer, options)
        return self._apply(f"{layer.op.upper()}_2D", [image], layer.output, shape, **options)

    def _windowed(
        self, layer: ops.Conv | ops.Depthwise | ops.Pool, options: dict[str, int]
    ) -> tuple[int, Shape]:
        """Returns the input, padded first if need be, and the output's shape."""
        (source,), window = layer.inputs, layer.window
        image = self._read(source, 4)
        options["StrideH"], options["StrideW"] = window.stride
        options["Padding"] = SAME if window.padding == window.same_padding(source) else VALID
        if options["Padding"] == VALID and any(map(sum, window.padding)):
            if isinstance(layer, ops.AveragePool):
                raise _inexpressible(layer, "average pool with padding other than SAME")
            lowest = np.iinfo(source.dtype).min
            fill = lowest if isinstance(layer, ops.MaxPool) else source.zero_point
            image = self._padded(image, source, ((0, 0), *window.padding, (0, 0)), fill)
        return image, with_rank(window.output_shape(source, layer.output.shape[-1]), 4)

    def _padded(
        self, index: int, output: Tensor, padding: tuple[tuple[int, int], ...], fill: int
    ) -> int:
        inputs = [index, self._numbers(padding)]
        if fill != output.zero_point:
            inputs.append(self._code(output, fill))
        shape = tuple((np.sum(padding, axis=1) + self.tensors[index].shape).tolist())
        return self._apply("PADV2" if len(inputs) > 2 else "PAD", inputs, output, shape)

    @write.register
    def _reduction(self, layer: ops.Reduction) -> int:
        (source,) = layer.inputs
        rank = max(len(_file_shape(source)), -min(layer.axes, default=0))
        axes, keep = (
            [rank + axis for axis in layer.axes],
            len(layer.output.shape) == len(source.shape),
        )
        sizes = enumerate(with_rank(source.shape, rank))
        shape = tuple(1 if a in axes else size for a, size in sizes if keep or a not in axes)
        inputs = [self._read(source, rank), self._numbers(axes)]
        return self._apply(layer.op.upper(), inputs, layer.output, shape, KeepDims=keep)

    @write.register
    def _binary(self, layer: ops.Binary) -> int:
        inputs = list(map(self._read, layer.inputs))
        if constant := layer.constant:
            index = self.declare(constant.tensor, constant.tensor.shape, constant.codes)
            inputs.insert(0 if constant.first else 1, index)
        shape = np.broadcast_shapes(*(self.tensors[index].shape for index in inputs))
        fused = _fused(layer)
        return self._apply(
            layer.op.upper(), inputs, layer.output, shape, FusedActivationFunction=fused
        )

    @write.register
    def _unary(self, layer: ops.Activation | ops.Softmax | ops.Quantize) -> int:
        name, options = layer.op.upper(), {}
        if isinstance(layer, ops.Softmax):
            options["Beta"] = layer.beta
        elif isinstance(layer, ops.Activation):
            name = layer.function.upper()
            if name == "RELU" and layer.inputs[0].quantization == layer.output.quantization:
                return self._bounded(layer)
            if name == "RELU":
                name = _relu(layer, list(RELU_BOUNDS))
            elif name == "LEAKY_RELU":
                options["Alpha"] = layer.alpha
        (source,) = layer.inputs
        return self._apply(name, [self._read(source)], layer.output, _file_shape(source), **options)

    def _bounded(self, layer: ops.Activation) -> int:
        """Any clamp, if the codes stay the same."""
        (source,), output = layer.inputs, layer.output
        index = self._read(source)
        for name, code in zip(["MAXIMUM", "MINIMUM"], layer.clamp, strict=True):
            index = self._apply(
                name, [index, self._code(output, code)], output, _file_shape(source)
            )
        return index

    @write.register
    def _movement(self, layer: ops.Movement) -> int:
        (source,), output = layer.inputs, layer.output
        if isinstance(layer, ops.Reshape):
            shape = _file_shape(output)
            return self._apply(
                "RESHAPE", [self.indices[source.name], self._numbers(shape)], output, shape
            )
        index, options = self._read(source, layer.rank), {}
        arguments: list[Any]
        if isinstance(layer, ops.Pad):
            return self._padded(index, output, layer.padding, layer.fill)
        if isinstance(layer, ops.Transpose):
            name, arguments = "TRANSPOSE", [layer.order]
            shape = tuple(layer.input_shape[axis] for axis in layer.order)
        elif isinstance(layer, ops.Slice):
            first, step, count = np.transpose(layer.ranges)
            stop = first + step * (count - 1) + np.sign(step)
            name, arguments, shape = "STRIDED_SLICE", [first, stop, step], tuple(count.tolist())
            options["EndMask"] = sum(1 << int(axis) for axis in np.flatnonzero(stop < 0))
        else:
            assert isinstance(layer, ops.Blocks)
            name, arguments = f"{layer.op.upper()}_ND", [layer.block, layer.margins]
            shape = layer.moved_shape(layer.input_shape, layer.block, layer.margins)
        return self._apply(name, [index, *map(self._numbers, arguments)], output, shape, **options)

    @write.register
    def _concat(self, layer: ops.Concat) -> int:
        rank = max(-layer.axis, *(len(_file_shape(source)) for source in layer.inputs))
        inputs = [self._read(source, rank) for source in layer.inputs]
        shape = list(self.tensors[inputs[0]].shape)
        shape[layer.axis] = sum(self.tensors[index].shape[layer.axis] for index in inputs)
        return self._apply(
            "CONCATENATION", inputs, layer.output, tuple(shape), Axis=rank + layer.axis
        )


def _file_shape(tensor: Tensor) -> Shape:
    """With the batch axis, unless the tensor is a stack of images already."""
    return tensor.shape if len(tensor.shape) >= 4 else (1, *tensor.shape)


def _fused(layer: ops.Clamped) -> int:
    return FUSED.index(_relu(layer, list(FUSED)))


def _relu(layer: ops.Clamped, kinds: list[str]) -> str:
    for kind in kinds:
        if relu_clamp(kind, layer.output) == layer.clamp:
            return kind
    raise _inexpressible(layer, f"activation that clamps to {layer.clamp}")


def _inexpressible(layer: Layer, what: str) -> FirstbyteError:
    return FirstbyteError(
        f"{layer.name} cannot be written as TensorFlow Lite, which has no {what}."
    )
