"""The structs of layers that compute."""

import math

import numpy as np

from .....model import Layer, layers
from .....model.tensor import MAX_AXES
from .....reference import parameters
from .call import Call, Members, all_axes, clamp_of, codes_of, describe, enum, int32, signed


@describe.register
def _weighted(layer: layers.Weighted, arithmetic: int) -> Call:
    (source,), channels = layer.inputs, len(layer.bias)
    multipliers, shifts = parameters.quantize_multiplier(parameters.weighted_ratios(layer))
    quantization = {
        "arithmetic": arithmetic,
        "input_scale": source.scale,
        "output_scale": layer.output.scale,
        "weight_scales": np.resize(layer.weight_scales, channels),
        "multipliers": int32(multipliers),
        "shifts": int32(shifts),
        "per_channel": len(layer.weight_scales) > 1,
        "input_zero_point": signed(source.zero_point, source),
        "weight_zero_point": layer.weight_zero_point,
        "output_zero_point": signed(layer.output.zero_point, layer.output),
        **clamp_of(layer),
    }
    if rule := layer.integer:
        arrays = (np.resize(values, channels) for values in (rule.multipliers, rule.shifts))
        names = "multipliers", "shifts", "rounding", "wraps", "bias_after"
        values = *arrays, enum(rule.rounding), rule.wraps, rule.bias_after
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
    return _sliding("pool", layer, {**clamp_of(layer), "code_offset": -signed(0, layer.output)})


@describe.register
def _reduction(layer: layers.Reduction, arithmetic: int) -> Call:
    shape = all_axes(layer.inputs[0].shape)
    reduced = [1 if axis in layer.axes else shape[axis] for axis in range(-MAX_AXES, 0)]
    shapes = {"input_shape": shape, "output_shape": reduced}
    return Call("reduce", {**shapes, **_rescaling(layer, arithmetic)})


@describe.register
def _binary(layer: layers.Binary, arithmetic: int) -> Call:
    a, b = layer.operands
    ratios = map(_ratio, parameters.binary_ratios(layer))
    members = {
        "arithmetic": arithmetic,
        "a_shape": all_axes(a.shape),
        "b_shape": all_axes(b.shape),
        "output_shape": all_axes(np.broadcast_shapes(a.shape, b.shape)),
        "size": layer.output.size,
        "broadcasts": all_axes(a.shape) != all_axes(b.shape),
        "a": codes_of(a),
        "b": codes_of(b),
        "output": codes_of(layer.output),
        "left_shift": 0 if isinstance(layer, layers.Mul) else parameters.ADD_SHIFT,
        **dict(zip(("a_ratio", "b_ratio", "output_ratio"), ratios, strict=True)),
    }
    return Call("binary", {**members, **clamp_of(layer)})


@describe.register
def _quantize(layer: layers.Quantize, arithmetic: int) -> Call:
    return Call("quantize", {"size": layer.output.size, **_rescaling(layer, arithmetic)})


@describe.register
def _activation(layer: layers.Activation, arithmetic: int) -> Call:
    members = {
        "size": layer.output.size,
        "function": enum(layer.function),
        "alpha": layer.alpha,
        "alpha_ratio": _ratio(layer.inputs[0].scale * layer.alpha / layer.output.scale),
    }
    return Call("activation", {**members, **_rescaling(layer, arithmetic), **clamp_of(layer)})


@describe.register
def _softmax(layer: layers.Softmax, arithmetic: int) -> Call:
    (source,), (*ratio, diff_min) = layer.inputs, parameters.softmax_parameters(layer)
    rows = {"rows": source.size // source.shape[-1], "row_size": source.shape[-1]}
    scaling = {"input_scale": source.scale, "beta": layer.beta, "ratio": ratio}
    return Call("softmax", {**rows, **scaling, "diff_min": diff_min})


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
    codes = {"input": codes_of(source), "output": codes_of(output)}
    return {"arithmetic": arithmetic, **codes, "ratio": _ratio(source.scale / output.scale)}


def _ratio(ratio: float) -> list[int]:
    return [int(part) for part in parameters.quantize_multiplier(ratio)]
