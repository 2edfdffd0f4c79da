"""Faults in pools, and in picking the class."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ....model import CLASS, Array
from ....reference.fixed_point import away
from ....reference.kernels.base import images
from ....reference.windows import pad, slide
from ..scene import Scene, forms
from .padding import filled_with


def _average(
    to_whole: Callable[[Array], Array],
    scene: Scene,
    *,
    whole_window: bool = False,
    fill: int = 0,
    origin: int = 0,
) -> Array:
    layer, stack = scene.layer, images(scene.input).astype(np.int64) - origin

    def total(values: Array, fill: int) -> Array:
        sums: Array = slide(pad(values, layer.window, fill), layer.window).sum(axis=(3, 4))
        return sums

    means = total(stack, fill) / total(np.ones_like(stack[:1, ..., :1]), whole_window)
    return (to_whole(means) + origin).clip(*layer.clamp)


def _as_int8(to_whole: Callable[[Array], Array], scene: Scene, **options: bool) -> Array:
    return _average(to_whole, scene, origin=128 * (scene.input.dtype == np.uint8), **options)


def _from_zero_point(scene: Scene, **options: bool) -> Array:
    return _average(away, scene, origin=scene.layer.output.zero_point, **options)


def _padding_as_zero_point(scene: Scene) -> Array:
    return _average(away, scene, whole_window=True, fill=scene.layer.output.zero_point)


def _from_zero(scene: Scene) -> Array:
    zero = 128 * (scene.input.dtype == np.uint8)
    return np.maximum(scene.expected, np.clip(zero, *scene.layer.clamp))


def _compared_unsigned(scene: Scene) -> Array | None:
    if scene.input.itemsize > 1:
        return None
    flip, limits = np.array(128).astype(scene.input.dtype), np.iinfo(scene.input.dtype)
    largest = scene.run(scene.input ^ flip, clamp=(limits.min, limits.max))
    return (largest ^ flip).clip(*scene.layer.clamp)


def _widened_unsigned(scene: Scene) -> Array:
    """The clamp then takes every negative code for too large."""
    x = scene.input
    negative = x < 128 * (x.dtype == np.uint8)
    return scene.run(np.where(negative, np.iinfo(x.dtype).max, x).astype(x.dtype))


def _logits(scene: Scene) -> Array:
    return scene.input.reshape(len(scene.input), -1).astype(np.int64)


def _last_maximum(scene: Scene) -> Array:
    picked: Array = _logits(scene).shape[1] - 1 - _logits(scene)[:, ::-1].argmax(axis=1)
    return picked


_AVERAGE = ["average_pool"]
_ROUND = "Divide the sum of the raw codes by their count, with ties away from zero."
FAULTS = [
    *forms(
        "average-truncates",
        _ROUND,
        _AVERAGE,
        ("truncates its averages", partial(_average, np.trunc)),
        ("rounds its averages down", partial(_average, np.floor)),
    ),
    *forms(
        "average-ties",
        _ROUND,
        _AVERAGE,
        ("rounds its averages' ties to even", partial(_average, np.rint)),
        ("rounds its averages' ties toward +∞", partial(_average, lambda v: np.floor(v + 0.5))),
        ("rounds negative averages as if positive", partial(_average, lambda v: np.trunc(v + 0.5))),
        ("takes the zero point off before it averages", _from_zero_point),
        ("averages uint8 codes as int8", partial(_as_int8, away)),
    ),
    *forms(
        "average-counts-padding",
        "Count only the taps inside the input.",
        _AVERAGE,
        ("counts the padding", partial(_average, away, whole_window=True)),
        ("counts the padding, as the zero point", _padding_as_zero_point),
    ),
    *forms(
        "max-from-zero",
        "Start from the lowest code, and pass over the padding.",
        ["max_pool"],
        ("starts each maximum from 0", _from_zero),
        *(("lets padding of 0 win", partial(filled_with, code)) for code in (0, 128)),
    ),
    *forms(
        "unsigned-bytes",
        "Compare int8_t. Plain char is unsigned on Arm and RISC-V.",
        ["max_pool"],
        ("compares bytes as unsigned", _compared_unsigned),
        ("reads bytes as unsigned", _widened_unsigned),
    ),
    *forms(
        "last-maximum",
        "Replace the best so far only by a larger value: > rather than >=.",
        [CLASS],
        ("picks the last of equal maxima", _last_maximum),
    ),
    *forms(
        "unsigned-bytes",
        "Compare the logits as signed.",
        [CLASS],
        ("compares the logits as unsigned", lambda scene: (_logits(scene) % 256).argmax(axis=1)),
    ),
    *forms(
        "max-from-zero",
        "Start from the first logit.",
        [CLASS],
        ("starts the best logit from 0", lambda scene: _logits(scene).clip(0).argmax(axis=1)),
    ),
]
