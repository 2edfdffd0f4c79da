"""Faults in which channel's bias or scale an output takes."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from ....model import Array
from ....reference.arithmetic import WEIGHTED
from ..scene import Scene, forms
from .accumulating import with_bias

Index = Callable[[Array], Array]


def _in_tiles(width: int) -> dict[str, Index]:
    tile = f"each tile of {width} channels"
    return {
        f"starts {tile} from the first {{}} again": lambda channel: channel % width,
        f"gives {tile} its first one's {{}}": lambda channel: channel // width * width,
    }


_INDICES: dict[str, Index] = {"gives every channel the first one's {}": np.zeros_like}
_INDICES |= _in_tiles(8) | _in_tiles(4) | _in_tiles(16)


def _taken(index: Index, values: Array) -> Array:
    return values[index(np.arange(len(values)))]


def _bias(index: Index, scene: Scene) -> Array:
    return with_bias(_taken(index, scene.layer.bias).astype(np.int64), scene)


def _scale(index: Index, scene: Scene) -> Array:
    if rule := scene.layer.integer:
        multipliers, shifts = _taken(index, rule.multipliers), _taken(index, rule.shifts)
        return scene.run(integer=replace(rule, multipliers=multipliers, shifts=shifts))
    return scene.run(weight_scales=_taken(index, scene.layer.weight_scales))


FAULTS = [
    *forms(
        "bias-channel",
        "Index the bias by output channel.",
        WEIGHTED,
        *((words.format("bias"), partial(_bias, index)) for words, index in _INDICES.items()),
    ),
    *forms(
        "first-scale",
        "Index the scales, or multipliers and shifts, by output channel.",
        WEIGHTED,
        *((words.format("scale"), partial(_scale, index)) for words, index in _INDICES.items()),
    ),
]
