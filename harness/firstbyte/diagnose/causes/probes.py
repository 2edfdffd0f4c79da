"""Fresh cases on which to put a fault to the test."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...errors import FirstbyteError
from ...formats.inputs import from_seed
from ...model import CLASS, Array, Layer, Model, Tensor
from ...model.layers import Activation, Binary, Clamped, Conv, Dense, Mul, Softmax, Weighted
from ...model.tensor import code_range
from ...reference.arithmetic import takes_rounding
from ..aim.solve import aimed
from ..aim.staircase import Staircase, first_reaching
from ..case import Case, model_of
from .scene import Scene

MOST_PROBES = 48
_WIDEST_TILE, _MOST_MACS = 32, 2_000_000


def other_inputs(scene: Scene, seed: int) -> Iterator[Case]:
    """For a model that cannot be changed. Only a first layer can be aimed at."""
    model, layer = scene.model, scene.layer
    if isinstance(layer, Weighted) and scene.stage != CLASS and layer.inputs == model.inputs:
        codes = aimed(Staircase(layer, scene.arithmetic), 64, seed)
        if len(codes):
            yield Case(model, {model.inputs[0].name: codes})
    inputs = from_seed(model, 8 * MOST_PROBES, seed + 1)
    for first in range(0, inputs.count, 8):
        yield Case(model, inputs.read(first, first + 8))


def alone(scene: Scene, layer: Layer) -> Model:
    """After whatever flattens its input, since a fault of layout needs the shape before that."""
    makers = [each for each in scene.model.layers if each.output == layer.inputs[0]]
    flattening = makers if scene.input_shape != layer.inputs[0].shape else []
    return model_of([*flattening, layer], "probe", scene.arithmetic.name)


def near(scene: Scene, seed: int) -> Iterator[Case]:
    """The layer alone, with other inputs, scales and biases."""
    random = np.random.default_rng(seed)
    for number in range(MOST_PROBES):
        with suppress(FirstbyteError):  # it made no valid layer
            layer = scene.layer
            if isinstance(layer, Activation | Softmax) and not takes_rounding(layer):
                scale = layer.inputs[0].scale * random.uniform(0.5, 1)
                layer = replace(layer, inputs=(replace(layer.inputs[0], scale=scale),))
            yield _case(scene, layer, number, random)


def far(scene: Scene, seed: int) -> Iterator[Case]:
    """Another layer of its kind: wider, and with other weights and zero points, or other scales."""
    random, layer = np.random.default_rng(seed + 1), scene.layer
    if scene.stage == CLASS or not takes_rounding(layer):
        return
    for number in range(MOST_PROBES):
        with suppress(FirstbyteError):
            vary = _widened if isinstance(layer, Weighted) else _rescaled
            # The first keep the layer's own tails, which may have code of their own.
            extra = _WIDEST_TILE if number < 8 else int(random.integers(1, _WIDEST_TILE))
            yield _case(scene, vary(scene, extra, random), ~number % 8, random)


def _case(scene: Scene, layer: Layer, number: int, random: np.random.Generator) -> Case:
    rows = 1 if max(layer.output.size, layer.macs // 64) > 4096 else 8
    inputs = {each.name: _codes(each, rows, random) for each in alone(scene, layer).inputs}
    if isinstance(layer, Clamped) and number % 2 and layer.op != "activation":
        layer = replace(layer, clamp=code_range(layer.output.dtype))
    if isinstance(layer, Weighted) and scene.stage != CLASS:
        (codes,) = inputs.values()
        layer = _on_steps(layer, scene, codes.reshape(rows, *layer.inputs[0].shape), number, random)
    return Case(alone(scene, layer), inputs)


def _codes(tensor: Tensor, rows: int, random: np.random.Generator) -> Array:
    low, high = code_range(tensor.dtype)
    return random.integers(low, high + 1, (rows, *tensor.shape)).astype(tensor.dtype)


def _widened(scene: Scene, extra: int, random: np.random.Generator) -> Layer:
    layer, (source,) = scene.layer, scene.layer.inputs
    fields: dict[str, Any] = {}
    (channels, *taps), shape = layer.weights.shape, list(source.shape)
    if isinstance(layer, Dense | Conv) and getattr(layer, "groups", 1) == 1:
        shape = [layer.rows, *taps] if isinstance(layer, Dense) else shape
        channels, taps[-1], shape[-1] = channels + extra, taps[-1] + extra, shape[-1] + extra
    else:
        groups = getattr(layer, "groups", shape[-1])
        channels, shape[-1] = (n // groups * (groups + extra) for n in (channels, shape[-1]))
        fields |= {"groups": groups + extra} if isinstance(layer, Conv) else {}
    places = list(layer.output.shape[:-1])
    for axis in () if isinstance(layer, Dense) else (-2, -1):  # so that every tap meets the image
        stride = layer.window.stride[axis]
        more = max(0, -((shape[axis - 1] - layer.window.span[axis]) // stride))
        shape[axis - 1], places[axis] = shape[axis - 1] + more * stride, places[axis] + more
    if np.prod([*places, channels, *taps]) > _MOST_MACS:
        (channels, *taps), shape, fields = layer.weights.shape, list(source.shape), {}
        places = list(layer.output.shape[:-1])
    zero_point = int(random.integers(*code_range(source.dtype)))
    source = replace(source, shape=tuple(shape), zero_point=zero_point)

    # Ratios under which most outputs are unsaturated.
    spread = np.ptp(code_range(source.dtype)) * 32 * np.sqrt(np.prod(taps))
    many = channels if len(layer.weight_scales) > 1 or source.dtype == "int8" else 1
    ratios = random.uniform(32, 64, many) / spread
    if rule := layer.integer:
        multipliers = np.resize(rule.multipliers, many).clip(1)
        shifts = np.log2(multipliers / ratios).clip(0, 62).astype(np.int32)
        fields["integer"] = replace(rule, multipliers=multipliers, shifts=shifts)
    return replace(
        layer,
        inputs=(source,),
        output=replace(layer.output, shape=(*places, channels)),
        weights=random.integers(-127, 128, (channels, *taps), np.int8),
        bias=random.integers(-50, 50, channels, np.int32),
        weight_scales=(ratios * layer.output.scale / source.scale).astype(np.float32),
        **fields,
    )


def _rescaled(scene: Scene, _: int, random: np.random.Generator) -> Layer:
    """Half the time by a power of two of its input's scale, which gives ties."""
    layer, scale = scene.layer, scene.layer.inputs[0].scale
    if random.integers(2):
        scale = layer.output.scale * random.uniform(0.7, 1.4)
        return replace(layer, output=replace(layer.output, scale=scale))
    inputs = tuple(replace(source, scale=scale) for source in layer.inputs)
    if isinstance(layer, Binary) and layer.constant:
        tensor = replace(layer.constant.tensor, scale=scale)
        layer = replace(layer, constant=replace(layer.constant, tensor=tensor))
    scale *= 2.0 ** random.integers(1, 4) * (16 * scale if isinstance(layer, Mul) else 1)
    return replace(layer, inputs=inputs, output=replace(layer.output, scale=scale))


def _on_steps(
    layer: Weighted, scene: Scene, codes: Array, number: int, random: np.random.Generator
) -> Weighted:
    """New scales, and a bias that puts one accumulator of each channel beside a step."""
    if number % 2:
        middle = sum(code_range(layer.output.dtype)) // 2 + 1
        layer = replace(layer, output=replace(layer.output, zero_point=middle))
    if not layer.integer:
        # Powers of two give ties, and on tiny ratios the last bits of a multiplier show.
        count, (source,) = len(layer.weight_scales), layer.inputs
        kind = number // 2 % 4
        powers = [
            random.integers(-9, 1, count),
            random.uniform(-24, -20, count),
            random.uniform(-12, -3, count),
        ]
        output, scales = layer.output, layer.weight_scales
        if kind < 3:
            if kind == 0:
                output = replace(output, scale=source.scale)
            scales = (2.0 ** powers[kind] * output.scale / source.scale).astype(np.float32)
        clamp = layer.clamp if output.scale == layer.output.scale else code_range(output.dtype)
        layer = replace(layer, output=output, weight_scales=scales, clamp=clamp)
    channels, (low, high) = len(layer.bias), layer.clamp
    if layer.integer and (layer.integer.wraps or layer.integer.bias_after):
        return layer
    sums = scene.accumulate(layer, codes).reshape(-1, channels) - layer.bias
    pivots = sums[random.integers(len(sums), size=channels), np.arange(channels)]
    wanted = random.integers(min(low + 1, high), high + 1, channels)
    steps = first_reaching(scene.arithmetic.requantizer(layer), wanted)
    bias = (steps - random.integers(2, size=channels) - pivots).clip(-(2**30), 2**30)
    return replace(layer, bias=bias.astype(np.int32))
