"""Layers as the structs of firstbyte_kernels.h. An array stands for a pointer to it."""

import math
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ....model import Array, Layer, Tensor, layers
from ....model.tensor import MAX_AXES, with_rank
from ....reference import parameters
from .declarations import constant

Members = dict[str, Any]

ARITHMETICS = ("float32", "tflm", "litert", "single", "ztaq", "ztaq-v0", "ztaq-v1")
"""Those that the header names."""


class Call(NamedTuple):
    struct: str
    members: Members
    parts: int = 1
    """How many images or rows the kernel is given, one at a time."""


def arithmetic_code(name: str) -> int:
    return _enum(name if name in ARITHMETICS else "other")


@singledispatch
def describe(layer: Layer, arithmetic: int) -> Call:
    raise NotImplementedError(layer.op)


@describe.register
def _weighted(layer: layers.Weighted, arithmetic: int) -> Call:
    (source,), channels = layer.inputs, len(layer.bias)
    multipliers, shifts = parameters.quantize_multiplier(parameters.weighted_ratios(layer))
    quantization = {
        "arithmetic": arithmetic,
        "input_scale": source.scale,
        "output_scale": layer.output.scale,
        "weight_scales": np.resize(layer.weight_scales, channels),
        "multipliers": _int32(multipliers),
        "shifts": _int32(shifts),
        "per_channel": len(layer.weight_scales) > 1,
        "input_zero_point": _signed(source.zero_point, source),
        "weight_zero_point": layer.weight_zero_point,
        "output_zero_point": _signed(layer.output.zero_point, layer.output),
        **_clamp(layer),
    }
    if rule := layer.integer:
        arrays = (np.resize(values, channels) for values in (rule.multipliers, rule.shifts))
        names = "multipliers", "shifts", "rounding", "wraps", "bias_after"
        values = *arrays, _enum(rule.rounding), rule.wraps, rule.bias_after
        quantization["integer"] = dict(zip(names, values, strict=True))
    members = {"quantization": quantization, "weights": layer.weights, "bias": layer.bias}
    if isinstance(layer, layers.Conv):
        return _sliding("conv", layer, {**members, "groups": layer.groups})
    if isinstance(layer, layers.Depthwise):
        weights = layer.weights.transpose(1, 2, 0)
        return _sliding(
            "depthwise", layer, {**members, "weights": weights, "multiplier": layer.multiplier}
        )
    sizes = {"inputs": layer.weights.shape[1], "outputs": channels}
    return Call("dense", {**members, **sizes}, layer.output.size // channels)


@describe.register
def _neurons(layer: layers.Neurons, arithmetic: int) -> Call:
    arrays = {n: getattr(layer, n) for n in ("starts", "sources", "weights", "bias", "lowest")}
    return Call("neurons", {"inputs": layer.inputs[0].size, "neurons": len(layer.bias), **arrays})


@describe.register
def _pool(layer: layers.Pool, arithmetic: int) -> Call:
    return _sliding("pool", layer, {**_clamp(layer), "code_offset": -_signed(0, layer.output)})


@describe.register
def _reduction(layer: layers.Reduction, arithmetic: int) -> Call:
    shape = _axes(layer.inputs[0].shape)
    reduced = [1 if axis in layer.axes else shape[axis] for axis in range(-MAX_AXES, 0)]
    shapes = {"input_shape": shape, "output_shape": reduced}
    return Call("reduce", {**shapes, **_rescaling(layer, arithmetic)})


@describe.register
def _binary(layer: layers.Binary, arithmetic: int) -> Call:
    a, b = layer.operands
    ratios = map(_ratio, parameters.binary_ratios(layer))
    members = {
        "arithmetic": arithmetic,
        "a_shape": _axes(a.shape),
        "b_shape": _axes(b.shape),
        "output_shape": _axes(np.broadcast_shapes(a.shape, b.shape)),
        "size": layer.output.size,
        "broadcasts": _axes(a.shape) != _axes(b.shape),
        "a": _codes(a),
        "b": _codes(b),
        "output": _codes(layer.output),
        "left_shift": 0 if isinstance(layer, layers.Mul) else parameters.ADD_SHIFT,
        **dict(zip(("a_ratio", "b_ratio", "output_ratio"), ratios, strict=True)),
    }
    return Call("binary", {**members, **_clamp(layer)})


@describe.register
def _quantize(layer: layers.Quantize, arithmetic: int) -> Call:
    return Call("quantize", {"size": layer.output.size, **_rescaling(layer, arithmetic)})


@describe.register
def _activation(layer: layers.Activation, arithmetic: int) -> Call:
    members = {
        "size": layer.output.size,
        "function": _enum(layer.function),
        "alpha": layer.alpha,
        "alpha_ratio": _ratio(layer.inputs[0].scale * layer.alpha / layer.output.scale),
    }
    return Call("activation", {**members, **_rescaling(layer, arithmetic), **_clamp(layer)})


@describe.register
def _softmax(layer: layers.Softmax, arithmetic: int) -> Call:
    (source,), (*ratio, diff_min) = layer.inputs, parameters.softmax_parameters(layer)
    rows = {"rows": source.size // source.shape[-1], "row_size": source.shape[-1]}
    scaling = {"input_scale": source.scale, "beta": layer.beta, "ratio": ratio}
    return Call("softmax", {**rows, **scaling, "diff_min": diff_min})


@describe.register
def _reshape(layer: layers.Reshape, arithmetic: int) -> Call:
    return Call("reshape", {"size": layer.output.size})


@describe.register
def _transpose(layer: layers.Transpose, arithmetic: int) -> Call:
    added = MAX_AXES - layer.rank
    order = [*range(added), *(added + axis for axis in layer.order)]
    return Call("transpose", {"input_shape": _axes(layer.input_shape), "order": order})


@describe.register
def _slice(layer: layers.Slice, arithmetic: int) -> Call:
    first, step, count = zip(*[(0, 1, 1)] * (MAX_AXES - layer.rank), *layer.ranges, strict=True)
    shapes = {"input_shape": _axes(layer.input_shape), "output_shape": count}
    return Call("slice", {**shapes, "first": first, "step": step})


@describe.register
def _pad(layer: layers.Pad, arithmetic: int) -> Call:
    before, after = zip(*[(0, 0)] * (MAX_AXES - layer.rank), *layer.padding, strict=True)
    members = {"input_shape": _axes(layer.input_shape), "before": before, "after": after}
    return Call("pad", {**members, "fill": _signed(layer.fill, layer.output)})


@describe.register
def _blocks(layer: layers.Blocks, arithmetic: int) -> Call:
    """With one spatial axis, the width is 1."""
    shapes = layer.input_shape, layer.moved_shape(layer.input_shape, layer.block, layer.margins)
    source, output = ((*(*space, 1)[:2], channels) for _, *space, channels in shapes)
    (top, _), (left, _) = (*layer.margins, (0, 0))[:2]
    members = {
        "images": min(shape[0] for shape in shapes),
        "input": source,
        "output": output,
        **dict(zip(("block_h", "block_w"), (*layer.block, 1), strict=False)),
        "top": top,
        "left": left,
        "fill": _signed(layer.output.zero_point, layer.output),
    }
    return Call("blocks", members)


@describe.register
def _concat(layer: layers.Concat, arithmetic: int) -> Call:
    rows = math.prod(_axes(layer.inputs[0].shape)[: layer.axis])
    scales, zero_points = zip(*map(_codes, layer.inputs), strict=True)
    members = {
        "count": len(layer.inputs),
        "rows": rows,
        "row_sizes": _int32([source.size // rows for source in layer.inputs]),
        "zero_points": _int32(zero_points),
        "scales": np.array(scales, np.float32),
        "output": _codes(layer.output),
    }
    return Call("concat", members)


def _sliding(
    struct: str, layer: layers.Conv | layers.Depthwise | layers.Pool, members: Members
) -> Call:
    (source,), window = layer.inputs, layer.window
    (top, _), (left, _) = window.padding
    channels = len(layer.bias) if isinstance(layer, layers.Weighted) else source.shape[-1]
    geometry = {
        "input": source.shape[-3:],
        "output": window.output_shape(source, channels)[-3:],
        "window": (*window.kernel, *window.stride, *window.dilation, top, left),
    }
    return Call(struct, {**members, **geometry}, math.prod(source.shape[:-3]))


def _rescaling(layer: Layer, arithmetic: int) -> Members:
    (source,), output = layer.inputs, layer.output
    codes = {"input": _codes(source), "output": _codes(output)}
    return {"arithmetic": arithmetic, **codes, "ratio": _ratio(source.scale / output.scale)}


def _clamp(layer: layers.Clamped) -> Members:
    low, high = (_signed(code, layer.output) for code in layer.clamp)
    return {"output_min": low, "output_max": high}


def _codes(tensor: Tensor) -> tuple[float, int]:
    return tensor.scale, _signed(tensor.zero_point, tensor)


def _signed(code: int, tensor: Tensor) -> int:
    return code - 128 * (tensor.dtype == "uint8")


def _ratio(ratio: float) -> list[int]:
    return [int(part) for part in parameters.quantize_multiplier(ratio)]


def _axes(shape: tuple[int, ...]) -> tuple[int, ...]:
    return with_rank(shape, MAX_AXES)


def _enum(name: str) -> int:
    return constant(f"FB_{name.upper().replace('-', '_')}")


def _int32(values: ArrayLike) -> Array:
    return np.asarray(values, np.int32)
