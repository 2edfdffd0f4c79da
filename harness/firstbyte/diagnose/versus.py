"""Exactly where two arithmetics differ on a model, or that they never do."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..compare.result import VERSION
from ..formats.models import ModelSource, load
from ..model import Array, Layer
from ..model.layers import Activation, Binary, Quantize, Weighted
from ..reference import Arithmetic, find_arithmetic, prepare
from ..reference.kernels.base import every_code
from .aim.staircase import Staircase


class LayerVersus(Struct, frozen=True):
    layer: str
    differing: int | None
    """Accumulators in range, codes, or pairs of codes. None if there are too many to try."""
    of: int | None
    example: str | None = None


class Versus(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    model: str
    a: str
    b: str
    layers: list[LayerVersus]
    """Those for which the two have different rules."""


def versus(model: ModelSource, a: str, b: str) -> Versus:
    """Each layer is taken alone, over every input that it could be given."""
    model, one, other = load(model), find_arithmetic(a), find_arithmetic(b)
    layers = [each for each in model.layers if one.rule(each) != other.rule(each)]
    return Versus(model=model.name, a=a, b=b, layers=[_layer(each, one, other) for each in layers])


def _layer(layer: Layer, one: Arithmetic, other: Arithmetic) -> LayerVersus:
    if isinstance(layer, Weighted) and np.dtype(layer.output.dtype).itemsize == 1:
        return _weighted(Staircase(layer, one), Staircase(layer, other))
    if not isinstance(layer, Activation | Quantize | Binary):
        return LayerVersus(layer.name, None, None)
    operands = layer.operands if isinstance(layer, Binary) else layer.inputs
    codes = [grid.reshape(1, -1) for grid in np.meshgrid(*map(every_code, operands))]
    flat = [replace(each, name=f"x{n}", shape=(codes[0].size,)) for n, each in enumerate(operands)]
    fields = {"constant": None} if isinstance(layer, Binary) else {}
    whole = replace(
        layer, inputs=tuple(flat), output=replace(layer.output, shape=flat[0].shape), **fields
    )
    x, y = (prepare(whole, arithmetic)(*codes)[0] for arithmetic in (one, other))
    where = np.flatnonzero(x != y)
    examples = (
        f"{' and '.join(str(each[0, i]) for each in codes)}: {x[i]} and {y[i]}" for i in where
    )
    return LayerVersus(layer.name, len(where), len(x), next(examples, None))


def _weighted(one: Staircase, other: Staircase) -> LayerVersus:
    """They differ between each step of one and the same step of the other."""
    a, b = (each.edges.clip(one.lowest, one.highest + 1) for each in (one, other))
    starts, stops = np.minimum(a, b), np.maximum(a, b)
    starts[1:] = np.maximum(starts[1:], stops[:-1])  # where those spans overlap
    lengths: Array = (stops - starts).clip(0)
    example = None
    for step, channel in np.argwhere(lengths)[:1]:
        x, y = (each.requantize(starts[step])[channel] for each in (one, other))
        example = f"channel {channel}, accumulator {starts[step, channel]:,}: {x} and {y}"
    total = int((one.highest - one.lowest + 1).sum())
    return LayerVersus(one.layer.name, int(lengths.sum()), total, example)
