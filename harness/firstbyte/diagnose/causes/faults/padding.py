"""Faults at an image's border."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from ....model import Array, Window
from ....model.layers import Pad
from ....model.window import Pair
from ....reference.kernels.base import images
from ....reference.windows import pad
from ..scene import Scene, forms

_CONVOLUTIONS = "conv", "depthwise"
WINDOWED = (*_CONVOLUTIONS, "max_pool", "average_pool")


def on_padded(scene: Scene, padded: Array) -> Array:
    """Run the layer on images that have their padding already."""
    (source,), window = scene.layer.inputs, scene.layer.window
    shape = (*source.shape[:-3], *padded.shape[-3:])
    bare = Window(window.kernel, window.stride, window.dilation)
    return scene.run(
        padded.reshape(-1, *shape), inputs=(replace(source, shape=shape),), window=bare
    )


def filled_with(code: int, scene: Scene) -> Array | None:
    if code and scene.input.dtype != np.uint8:  # 128 is what an int8 kernel's 0 is there
        return None
    if isinstance(scene.layer, Pad):
        return scene.run(fill=code)
    return on_padded(scene, pad(images(scene.input), scene.layer.window, code))


def _moved(move: Callable[[Pair], Pair], axes: tuple[int, ...], scene: Scene) -> Array:
    window = scene.layer.window
    rows, columns = (move(sides) if a in axes else sides for a, sides in enumerate(window.padding))
    return scene.run(window=replace(window, padding=(rows, columns)))


def _centred(extra: int, scene: Scene) -> Array:
    """As if the stride were 1. The output keeps its size."""
    stack, window = images(scene.input), scene.layer.window
    rows, columns = (((span - 1 + extra) // 2, span) for span in window.span)
    padded = pad(stack, replace(window, padding=(rows, columns)), scene.layer.inputs[0].zero_point)
    height, width = (n + sum(p) for n, p in zip(stack.shape[1:3], window.padding, strict=True))
    return on_padded(scene, padded[:, :height, :width])


def _running_on(scene: Scene) -> Array:
    """Past the end of a row lies the start of the next."""
    stack, window = images(scene.input), scene.layer.window
    padded = pad(stack, window, scene.layer.inputs[0].zero_point).copy()
    (top, _), (left, right) = window.padding
    _, height, width, _ = stack.shape
    beyond = min(right, width)
    padded[:, top : top + height - 1, left + width : left + width + beyond] = stack[:, 1:, :beyond]
    return on_padded(scene, padded)


def _repeating_the_edge(scene: Scene) -> Array:
    widths = (0, 0), *scene.layer.window.padding, (0, 0)
    return on_padded(scene, np.pad(images(scene.input), widths, "edge"))


_AXES = {"": (0, 1), ", on rows": (0,), ", on columns": (1,)}
_MOVES = {
    "puts the odd row or column of padding before the data": lambda sides: sides[::-1],
    "puts all the padding after the data": lambda sides: (0, sum(sides)),
    "puts all the padding before the data": lambda sides: (sum(sides), 0),
}

FAULTS = [
    *forms(
        "padding-with-zero",
        "Pad with the input's zero point, which stands for real 0.",
        (*_CONVOLUTIONS, "pad"),
        *(
            ("pads with 0 instead of the zero point", partial(filled_with, code))
            for code in (0, 128)
        ),
    ),
    *forms(
        "padding-side",
        "SAME puts half the padding, rounded down, before the data.",
        WINDOWED,
        *(
            (finding + where, partial(_moved, move, axes))
            for finding, move in _MOVES.items()
            for where, axes in _AXES.items()
        ),
    ),
    *forms(
        "padding-side",
        "SAME's padding depends on the stride and the input's size too.",
        _CONVOLUTIONS,
        *(("pads by half the kernel, as PyTorch does", partial(_centred, n)) for n in (0, 1)),
    ),
    *forms(
        "padding-dropped",
        "Leave out each tap that falls outside the input.",
        _CONVOLUTIONS,
        ("drops the trailing padding, and reads on into the next row", _running_on),
        ("repeats the edge instead of padding", _repeating_the_edge),
    ),
]
