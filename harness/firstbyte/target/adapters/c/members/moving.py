"""The structs of layers that only move codes."""

import math

import numpy as np

from .....model import layers
from .....model.tensor import MAX_AXES
from .call import Call, all_axes, codes_of, describe, int32, signed


@describe.register
def _reshape(layer: layers.Reshape, arithmetic: int) -> Call:
    return Call("reshape", {"size": layer.output.size})


@describe.register
def _transpose(layer: layers.Transpose, arithmetic: int) -> Call:
    added = MAX_AXES - layer.rank
    order = [*range(added), *(added + axis for axis in layer.order)]
    return Call("transpose", {"input_shape": all_axes(layer.input_shape), "order": order})


@describe.register
def _slice(layer: layers.Slice, arithmetic: int) -> Call:
    first, step, count = zip(*[(0, 1, 1)] * (MAX_AXES - layer.rank), *layer.ranges, strict=True)
    shapes = {"input_shape": all_axes(layer.input_shape), "output_shape": count}
    return Call("slice", {**shapes, "first": first, "step": step})


@describe.register
def _pad(layer: layers.Pad, arithmetic: int) -> Call:
    before, after = zip(*[(0, 0)] * (MAX_AXES - layer.rank), *layer.padding, strict=True)
    members = {"input_shape": all_axes(layer.input_shape), "before": before, "after": after}
    return Call("pad", {**members, "fill": signed(layer.fill, layer.output)})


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
        "fill": signed(layer.output.zero_point, layer.output),
    }
    return Call("blocks", members)


@describe.register
def _concat(layer: layers.Concat, arithmetic: int) -> Call:
    rows = math.prod(all_axes(layer.inputs[0].shape)[: layer.axis])
    scales, zero_points = zip(*map(codes_of, layer.inputs), strict=True)
    members = {
        "count": len(layer.inputs),
        "rows": rows,
        "row_sizes": int32([source.size // rows for source in layer.inputs]),
        "zero_points": int32(zero_points),
        "scales": np.array(scales, np.float32),
        "output": codes_of(layer.output),
    }
    return Call("concat", members)
