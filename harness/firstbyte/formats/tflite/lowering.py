"""From a file's operators that compute to layers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...errors import FirstbyteError
from ...model import Array, Tensor, Window
from ...model import layers as ops
from ...model.layers.elementwise import Function
from ...model.tensor import code_range
from .graph import RELU_BOUNDS, SAME
from .node import Node, Unsupported, activation, relu_clamp

Lowering = Callable[[Node], ops.AnyLayer | list[ops.Slice]]


def _conv(node: Node) -> ops.Conv:
    weights, bias, scales, zero_point = _filters(node, 4)
    window, output = _windowed(node, "conv", weights.shape[1:3], len(weights))
    groups = max(node.shape()[-1] // weights.shape[-1], 1)
    return ops.Conv(
        (node.source(),),
        output,
        weights,
        bias,
        scales,
        window,
        groups,
        clamp=node.clamp(output),
        weight_zero_point=zero_point,
    )


def _depthwise(node: Node) -> ops.Depthwise:
    weights, bias, scales, zero_point = _filters(node, 4, channel_axis=3)
    window, output = _windowed(node, "depthwise", weights.shape[2:], len(weights))
    return ops.Depthwise(
        (node.source(),),
        output,
        weights.squeeze(1),
        bias,
        scales,
        window,
        clamp=node.clamp(output),
        weight_zero_point=zero_point,
    )


def _dense(node: Node) -> ops.Dense:
    if node.option("WeightsFormat"):
        raise Unsupported("with shuffled weights")
    weights, bias, scales, zero_point = _filters(node, 2)
    rows = (
        node.shape()[:-1]
        if node.option("KeepNumDims")
        else (node.source().size // weights.shape[1],)
    )
    output = node.output("dense", (*rows, len(weights)))
    return ops.Dense(
        (node.source(),),
        output,
        weights,
        bias,
        scales,
        clamp=node.clamp(output),
        weight_zero_point=zero_point,
    )


def _filters(node: Node, rank: int, channel_axis: int = 0) -> tuple[Array, Array, Array, int]:
    """Weights as int8 with the output channel first, bias, scales, and the weights' zero point."""
    stored, weights = node.stored(1), node.constant(1)
    if weights.ndim != rank or not weights.size:
        raise FirstbyteError(f"its weights have shape {weights.shape}.")
    if stored.dtype != node.source().dtype:
        raise Unsupported(f"with {stored.dtype} weights on {node.source().dtype}")
    if len(set(stored.zero_points.tolist())) != 1:
        raise Unsupported("whose weights have not one zero point")
    offset = 128 * (stored.dtype == "uint8")
    weights = (np.moveaxis(weights, channel_axis, 0).astype(np.int16) - offset).astype(np.int8)
    bias = node.constant(2).ravel() if node.has(2) else np.zeros(len(weights), np.int32)
    if bias.dtype != np.int32:
        raise Unsupported(f"with a bias of {bias.dtype}")
    return weights, bias, stored.scales, int(stored.zero_points[0]) - offset


def _pool(kind: type[ops.MaxPool | ops.AveragePool], node: Node) -> ops.AnyLayer:
    kernel = node.option("FilterHeight"), node.option("FilterWidth")
    window, output = _windowed(node, _op(kind), kernel, node.shape()[-1])
    return kind((node.source(),), output, window, clamp=node.clamp(output))


def _windowed(node: Node, op: str, kernel: tuple[int, ...], channels: int) -> tuple[Window, Tensor]:
    if len(node.shape()) != 4:
        raise FirstbyteError(f"its input has shape {node.shape()}, not 4 axes.")
    image, size = node.source(), (kernel[0], kernel[1])
    stride = node.option("StrideH"), node.option("StrideW")
    dilation = node.option("DilationHFactor", 1), node.option("DilationWFactor", 1)
    window = Window(size, stride, dilation)
    if node.option("Padding") == SAME:
        window = Window(size, stride, dilation, window.same_padding(image))
    return window, node.output(op, (node.shape()[0], *window.output_shape(image, channels)[-3:]))


def _reduce(kind: type[ops.Mean | ops.ReduceMax], node: Node) -> ops.AnyLayer:
    shape = node.shape()
    axes = sorted({range(-len(shape), 0)[axis] for axis in np.ravel(node.integers(1)).tolist()})
    sizes = [None if axis in axes else shape[axis] for axis in range(-len(shape), 0)]
    kept = tuple(size or 1 for size in sizes if size or node.option("KeepDims"))
    return kind((node.source(),), node.output(_op(kind), kept), tuple(axes))


def _binary(kind: type[ops.Add | ops.Sub | ops.Mul], node: Node) -> ops.AnyLayer:
    output = node.output(_op(kind), np.broadcast_shapes(node.shape(0), node.shape(1)))
    slots, constant = [0, 1], None
    if fixed := [slot for slot in slots if node.stored(slot).data is not None]:
        slots.remove(slot := fixed[0])
        tensor = activation("constant", node.stored(slot))
        constant = ops.Constant(tensor, node.constant(slot).reshape(tensor.shape), slot == 0)
    return kind(tuple(map(node.source, slots)), output, constant, clamp=node.clamp(output))


def _activation(function: Function, node: Node) -> ops.Activation:
    output = node.output(function, node.shape())
    clamp = relu_clamp(node.operator.name, output)
    return ops.Activation((node.source(),), output, function, node.option("Alpha"), clamp=clamp)


def _bound(node: Node) -> ops.Activation:
    """MINIMUM or MAXIMUM with one number, which is how Keras caps a ReLU."""
    slot = int(node.stored(0).data is not None)
    bound, source = node.stored(1 - slot).data, node.source(slot)
    output = node.output("relu", node.shape(slot))
    if bound is None or bound.size != 1 or source.quantization != output.quantization:
        raise Unsupported("of anything but a tensor and one number in the same codes")
    low, high = code_range(output.dtype)
    clamp = (low, bound.item()) if node.operator.name == "MINIMUM" else (bound.item(), high)
    return ops.Activation((source,), output, "relu", clamp=clamp)


def _softmax(node: Node) -> ops.Softmax:
    return ops.Softmax((node.source(),), node.output("softmax", node.shape()), node.option("Beta"))


def _quantize(node: Node) -> ops.Quantize:
    return ops.Quantize((node.source(),), node.output("quantize", node.shape()))


def _op(kind: type[ops.Layer]) -> str:
    return str(kind.__struct_config__.tag)


LOWERINGS: dict[str, Lowering] = {
    "CONV_2D": _conv,
    "DEPTHWISE_CONV_2D": _depthwise,
    "FULLY_CONNECTED": _dense,
    "MAX_POOL_2D": partial(_pool, ops.MaxPool),
    "AVERAGE_POOL_2D": partial(_pool, ops.AveragePool),
    "MEAN": partial(_reduce, ops.Mean),
    "REDUCE_MAX": partial(_reduce, ops.ReduceMax),
    "ADD": partial(_binary, ops.Add),
    "SUB": partial(_binary, ops.Sub),
    "MUL": partial(_binary, ops.Mul),
    **dict.fromkeys(RELU_BOUNDS, partial(_activation, "relu")),
    **dict.fromkeys(["MINIMUM", "MAXIMUM"], _bound),
    "LEAKY_RELU": partial(_activation, "leaky_relu"),
    "LOGISTIC": partial(_activation, "logistic"),
    "TANH": partial(_activation, "tanh"),
    "HARD_SWISH": partial(_activation, "hard_swish"),
    "SOFTMAX": _softmax,
    "QUANTIZE": _quantize,
}
