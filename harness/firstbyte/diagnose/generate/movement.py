"""Layers that only move codes."""

import math

from ...model.layers import BatchToSpace, Concat, Pad, Reshape, Slice, SpaceToBatch, Transpose
from .draft import Draft


def reshape(draft: Draft) -> Reshape:
    source = draft.source()
    shape = draft.dice.pick((source.size,), source.shape[::-1])
    return Reshape((source,), draft.output("reshape", shape, *source.quantization))


def transpose(draft: Draft) -> Transpose:
    source = draft.source() if not draft.dice.one_in(6) else draft.input(draft.dice.shape(5))
    axes = [*range(len(source.shape))]
    order = tuple(axes.pop(-draft.dice.between(1, len(axes))) for _ in source.shape)
    shape = tuple(source.shape[axis] for axis in order)
    return Transpose((source,), draft.output("transpose", shape, *source.quantization), order)


def slice_(draft: Draft) -> Slice:
    dice, source = draft.dice, draft.source()

    def along(size: int) -> tuple[int, int, int]:
        step = dice.pick(*(step for step in (1, 1, 2, 3, -1, -2) if abs(step) <= size))
        skipped = dice.between(0, size // 2)
        count = (size - 1 - skipped) // abs(step) + 1
        first = skipped if step > 0 else size - 1 - skipped
        return first, step, count - dice.between(0, count // 2)

    ranges = tuple(map(along, source.shape))
    shape = tuple(count for *_, count in ranges)
    return Slice((source,), draft.output("slice", shape, *source.quantization), ranges)


def pad(draft: Draft) -> Pad:
    dice, source = draft.dice, draft.source(200)
    padding = tuple((dice.pick(0, 1, 0, 2), dice.pick(0, 1, 0, 3)) for _ in source.shape)
    shape = tuple(size + sum(pair) for size, pair in zip(source.shape, padding, strict=True))
    fill = dice.zero_point(source.dtype) if dice.one_in(3) else source.zero_point
    return Pad((source,), draft.output("pad", shape, *source.quantization), padding, fill)


def space_to_batch(draft: Draft) -> SpaceToBatch:
    dice = draft.dice
    source = draft.earlier(lambda tensor: len(tensor.shape) in (3, 4))
    source = source or draft.input(dice.shape(dice.pick(3, 4)))
    axes = 1 if len(source.shape) == 3 and dice.one_in(3) else 2
    block = tuple(dice.between(1, 3) for _ in range(axes))
    margins = tuple(
        (before, -(size + before) % length + length * dice.one_in(4))
        for size, length in zip(source.shape[-1 - axes :], block, strict=False)
        for before in [dice.between(0, 2)]
    )
    shape = SpaceToBatch.moved_shape((1, *source.shape)[-2 - axes :], block, margins)
    output = draft.output("space_to_batch", shape, *source.quantization)
    return SpaceToBatch((source,), output, block, margins)


def batch_to_space(draft: Draft) -> BatchToSpace:
    dice = draft.dice
    block = tuple(dice.between(1, 3) for _ in range(dice.pick(2, 2, 1)))
    source = draft.input((math.prod(block) * dice.between(1, 2), *dice.shape(len(block) + 1, 80)))
    margins = tuple(
        (before, dice.between(0, min(size * length - before - 1, 3)))
        for size, length in zip(source.shape[1:], block, strict=False)
        for before in [dice.between(0, min(size * length - 1, 3))]
    )
    shape = BatchToSpace.moved_shape(source.shape, block, margins)
    output = draft.output("batch_to_space", shape, *source.quantization)
    return BatchToSpace((source,), output, block, margins)


def concat(draft: Draft) -> Concat:
    dice, first = draft.dice, draft.source(200)
    axis = -dice.between(1, len(first.shape))
    shape, inputs = list(first.shape), [first]
    for _ in range(dice.pick(1, 1, 2, 4, 0)):
        shape[axis] = dice.between(1, 9)
        rescaled = first.dtype == "uint8" and dice.one_in(2)
        inputs.append(draft.input(tuple(shape), None if rescaled else first, first.dtype))
    inputs += [first] * dice.one_in(6)
    shape[axis] = sum(source.shape[axis] for source in inputs)
    coarsest = max(inputs, key=lambda source: source.scale)
    return Concat(tuple(inputs), draft.output("concat", tuple(shape), *coarsest.quantization), axis)
