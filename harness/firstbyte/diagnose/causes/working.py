"""The reference's arithmetic for one output value, step by step."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...model import CLASS, Array
from ...model.layers import Activation, Binary, Pool, Quantize, Weighted
from ...model.tensor import with_rank
from ...reference.parameters import weighted_ratios
from ...reference.rounding import FixedPoint, FloatingPoint
from ..aim.solve import tap_indices
from .faults.clamping import unclamped
from .scene import Scene

_SHOWN = 6


def working(scene: Scene, element: int) -> list[str]:
    """For the scene's first input. `element` counts the layer's values flat."""
    scene, layer = scene.rows(slice(1)), scene.layer
    if scene.stage == CLASS:
        best = np.flatnonzero(scene.input == scene.input.max())
        return [f"the largest value of {layer.name}, {scene.input.max()}, is at {_some(best)}"]
    result = int(scene.expected.flat[element])
    if isinstance(layer, Weighted):
        return [
            *_weighted(scene, element),
            _clamped(scene, int(unclamped(scene).flat[element]), result),
        ]
    if isinstance(layer, Pool):
        position, channel = divmod(element, layer.output.shape[-1])
        taps = tap_indices(layer, [position])[0, ..., channel].ravel()
        codes = scene.input.ravel()[taps[taps >= 0]]
        return [
            f"the window holds {_some(codes)}",
            f"their {layer.op.removesuffix('_pool')} gives {result}",
        ]
    if isinstance(layer, Binary | Activation | Quantize):
        codes_by_name = {name: batch[0] for name, batch in scene.codes.items()}
        operands = layer.operands if isinstance(layer, Binary) else layer.inputs
        if isinstance(layer, Binary) and layer.constant:
            codes_by_name[layer.constant.tensor.name] = layer.constant.codes
        shape = np.broadcast_shapes(*(with_rank(each.shape, 1) for each in operands))
        lines = []
        for tensor in operands:
            code = np.broadcast_to(codes_by_name[tensor.name], shape).flat[element]
            lines.append(f"{tensor.name} is {code}, or {tensor.dequantize(code):.6g}")
        name = layer.function if isinstance(layer, Activation) else layer.op
        return [*lines, f"{name} gives {result}, or {layer.output.dequantize(result):.6g}"]
    return []


def _weighted(scene: Scene, element: int) -> Iterator[str]:
    layer = scene.layer
    position, channel = divmod(element, len(layer.bias))
    taps = tap_indices(layer, [position], channel).ravel()
    x = np.where(
        taps >= 0, scene.input.ravel()[taps].astype(np.int64) - layer.inputs[0].zero_point, 0
    )
    w = layer.weights[channel].ravel().astype(np.int64) - layer.weight_zero_point
    live = np.flatnonzero(x * w)
    products = " + ".join(f"{x[tap]}×{w[tap]}" for tap in live[:_SHOWN])
    more = f" + … ({len(live):,} of {len(taps):,} are not 0)" if len(live) > _SHOWN else ""
    total = f"{products}{more} = {x @ w:,}" if products else "every product is 0"
    yield f"taps, less their zero points: {total}"
    accumulator, bias = int(scene.accumulators.flat[element]), int(layer.bias[channel])
    if rule := layer.integer:
        multiplier, shift = (
            int(each[channel % len(each)]) for each in (rule.multipliers, rule.shifts)
        )
        when = "to come after the shift" if rule.bias_after else "in it"
        yield f"accumulator {accumulator:,}, with the bias of {bias:,} {when}"
        scaled = accumulator * multiplier / 2**shift
        yield f"× {multiplier} >> {shift} = {scaled:.9g}, by {rule.rounding}"
        return
    rounding = scene.arithmetic.rounding(layer)
    ratios = weighted_ratios(layer, rounding)
    yield f"with the bias of {bias:,}, accumulator {accumulator:,}"
    how, scaled = "", accumulator * ratios[channel]
    if isinstance(rounding, FloatingPoint) and rounding.dtype == "float32":
        with np.errstate(over="ignore"):
            scaled = float(np.float32(accumulator) * np.float32(ratios[channel]))
    if isinstance(rounding, FixedPoint):
        multipliers, exponents = rounding.split(ratios)
        how = f" (multiplier {multipliers[channel]}, shift {exponents[channel]})"
    yield f"× {ratios[channel]:.9g}{how} = {scaled:.9g}"


def _clamped(scene: Scene, rounded: int, result: int) -> str:
    layer = scene.layer
    how = "its own rule" if layer.integer else scene.arithmetic.name
    return (
        f"{how} rounds that to {rounded:,}; with zero point {layer.output.zero_point} and the "
        f"clamp {layer.clamp[0]} to {layer.clamp[1]}: {result}"
    )


def _some(values: Array | Sequence[int]) -> str:
    return ", ".join(map(str, values[:16])) + " …" * (len(values) > 16)
