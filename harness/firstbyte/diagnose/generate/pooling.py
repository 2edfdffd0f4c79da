"""Pools and reductions."""

from typing import TypeVar

from msgspec.structs import replace

from ...model import Tensor
from ...model.layers import AveragePool, MaxPool, Mean, ReduceMax
from .draft import Draft
from .windows import image, window

P = TypeVar("P", MaxPool, AveragePool)


def max_pool(draft: Draft) -> MaxPool:
    return _pool(draft, MaxPool, "max_pool")


def average_pool(draft: Draft) -> AveragePool:
    return _pool(draft, AveragePool, "average_pool")


def _pool(draft: Draft, kind: type[P], op: str) -> P:
    source = image(draft)
    frame = window(draft, source, pool=True)
    output = draft.output(op, frame.output_shape(source, source.shape[-1]), *source.quantization)
    return kind((source,), output, frame, clamp=draft.clamp(output))


def mean(draft: Draft) -> Mean:
    source, axes, keep = _reduction(draft)
    real = draft.real(source).mean(axes, keepdims=keep)
    if draft.dice.one_in(4):
        output = draft.output("mean", real.shape[1:], *source.quantization)
        if draft.dice.one_in(3):  # the shift, with the count's, goes past 31
            output = replace(output, scale=source.scale * 2.0 ** draft.dice.between(24, 31))
    else:
        unit = source.scale * real[0].size / source.size
        output = draft.fitted("mean", real, source.dtype, unit)
    return Mean((source,), output, axes)


def reduce_max(draft: Draft) -> ReduceMax:
    source, axes, keep = _reduction(draft)
    shape = draft.codes[source.name].max(axes, keepdims=keep).shape[1:]
    return ReduceMax((source,), draft.output("reduce_max", shape, *source.quantization), axes)


def _reduction(draft: Draft) -> tuple[Tensor, tuple[int, ...], bool]:
    """The input, the axes, and whether the output keeps them."""
    dice = draft.dice
    if dice.one_in(2):
        return image(draft), (-3, -2), not dice.one_in(3)
    source = draft.source(2000)
    rank = len(source.shape)
    axes = tuple(axis for axis in range(-rank, 0) if dice.one_in(2)) or (-1,)
    return source, axes, len(axes) == rank or dice.one_in(2)
