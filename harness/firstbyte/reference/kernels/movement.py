"""Kernels that only move codes."""

import numpy as np

from ...model import Array, Tensor
from ...model.layers import BatchToSpace, Concat, Pad, Reshape, Slice, SpaceToBatch, Transpose
from ...model.tensor import MAX_AXES
from ..fixed_point import away
from ..rounding import Rounding
from .base import Kernel, ranked, to_codes

_WHOLE = (0, 0)


def reshape(layer: Reshape, _: Rounding) -> Kernel:
    return np.copy


def transpose(layer: Transpose, _: Rounding) -> Kernel:
    return lambda batch: ranked(batch, layer.rank).transpose(0, *np.add(layer.order, 1)).copy()


def slice_(layer: Slice, _: Rounding) -> Kernel:
    starts = [slice(first, None, step) for first, step, _count in layer.ranges]
    counts = [slice(count) for *_rest, count in layer.ranges]
    return lambda batch: ranked(batch, layer.rank)[:, *starts][:, *counts].copy()


def pad(layer: Pad, _: Rounding) -> Kernel:
    widths = (_WHOLE, *layer.padding)
    return lambda batch: np.pad(ranked(batch, layer.rank), widths, constant_values=layer.fill)


def space_to_batch(layer: SpaceToBatch, _: Rounding) -> Kernel:
    widths = (_WHOLE, _WHOLE, *layer.margins, _WHOLE)

    def kernel(batch: Array) -> Array:
        padded = np.pad(ranked(batch, layer.rank), widths, constant_values=layer.output.zero_point)
        return np.stack([padded[:, :, *phase] for phase in _phases(layer.block)], axis=1)

    return kernel


def batch_to_space(layer: BatchToSpace, _: Rounding) -> Kernel:
    phases, channels = _phases(layer.block), layer.input_shape[-1]
    space = np.multiply(layer.input_shape[1:-1], layer.block)
    crop = [slice(a, n - b) for n, (a, b) in zip(space, layer.margins, strict=True)]

    def kernel(batch: Array) -> Array:
        parts = np.split(ranked(batch, layer.rank), len(phases), axis=1)
        whole = np.empty((*parts[0].shape[:2], *space, channels), batch.dtype)
        for phase, part in zip(phases, parts, strict=True):
            whole[:, :, *phase] = part
        return whole[:, :, *crop]

    return kernel


def _phases(block: tuple[int, ...]) -> list[tuple[slice, ...]]:
    """For each offset within a block: every pixel at that offset."""
    return [
        tuple(slice(start, None, step) for start, step in zip(offset, block, strict=True))
        for offset in np.ndindex(block)
    ]


def concat(layer: Concat, _: Rounding) -> Kernel:
    def rescaled(codes: Array, source: Tensor) -> Array:
        if source.quantization == layer.output.quantization:
            return codes
        gain = np.float32(source.scale) * (1 / np.float32(layer.output.scale))
        return to_codes(layer, away(codes.astype(np.float32) * gain + -source.zero_point * gain))

    def kernel(*batches: Array) -> Array:
        parts = map(rescaled, batches, layer.inputs)
        return np.concatenate([ranked(part, MAX_AXES) for part in parts], layer.axis)

    return kernel
