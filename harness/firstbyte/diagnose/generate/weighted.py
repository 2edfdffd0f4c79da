"""Convolution, depthwise and dense: their shapes and weights."""

import math
from typing import Any

import numpy as np

from ...model import Tensor
from ...model.layers import Conv, Dense, Depthwise
from .dice import WIDTHS
from .draft import Draft, Shape
from .requantize import W, calibrated
from .windows import image, window

MOST_MACS = 60_000
DEPTHS: tuple[int, ...] = (127, 128, 129, 255, 256, 257, 520, 1023, 1025, 4096, 4097)
DEPTHS += (32_767, 32_768, 32_769, 32_777, 40_000, 65_537, 66_500)
"""Beside the sizes of buffers, and enough to take a sum past 16, 24 and 32 bits."""


def conv(draft: Draft) -> Conv:
    dice = draft.dice
    source = image(draft, _wide_type(draft))
    frame, depth = window(draft, source), source.shape[-1]
    groups = 1
    if dice.one_in(6):
        groups = dice.pick(*(n for n in range(1, depth + 1) if depth % n == 0))
    taps = (*frame.kernel, depth // groups)
    each = math.prod((*frame.output_shape(source, groups), *taps))
    shape = frame.output_shape(source, groups * dice.width(max(MOST_MACS // each, 3)))
    return _layer(draft, Conv, source, shape, taps, window=frame, groups=groups)


def depthwise(draft: Draft) -> Depthwise:
    source = image(draft, _wide_type(draft))
    frame = window(draft, source)
    shape = frame.output_shape(source, source.shape[-1] * draft.dice.pick(1, 1, 1, 2, 3, 8))
    return _layer(draft, Depthwise, source, shape, frame.kernel, window=frame)


def dense(draft: Draft) -> Dense:
    dice, dtype = draft.dice, _wide_type(draft)
    source = None if dtype else draft.earlier()
    if source is None:
        depth = dice.pick(*sorted(3 * WIDTHS), *DEPTHS)
        rows = dice.pick(1, 1, 1, 1, 2, 3, 9, 33, 129)
        shape = (rows, depth) if 1 < rows < MOST_MACS // depth // 8 else (depth,)
        source = draft.input(shape, dtype=dtype)
    kept = source.shape[:-1] if len(source.shape) == 2 or dice.one_in(4) else ()
    most = max(MOST_MACS // source.size, 9)
    outputs = dice.pick(*(n for n in (*WIDTHS, 128, 128, 257, 257) if n <= most))
    return _layer(draft, Dense, source, (*kept, outputs), (source.size // math.prod(kept),))


def _wide_type(draft: Draft) -> str | None:
    """Rarely, a 16-bit type for the input."""
    wide = [dtype for dtype in draft.dtypes if dtype.endswith("16")]
    return draft.dice.pick(*wide) if wide and draft.dice.one_in(12) else None


def _layer(
    draft: Draft, kind: type[W], source: Tensor, shape: Shape, taps: Shape, **geometry: Any
) -> W:
    dice = draft.dice
    dtype = dice.pick(*draft.dtypes) if dice.one_in(12) else source.dtype
    # TensorFlow Lite gives uint8 weights a zero point, and int8 ones none.
    offset = dice.zero_point("int8") if (source.dtype == "uint8") != dice.one_in(12) else 0
    scale = dice.pick(source.scale * 2.0 ** dice.between(0, 1), dice.scale())
    return calibrated(
        draft,
        kind,
        inputs=(source,),
        output=draft.output(kind.__name__.lower(), shape, dtype, scale, dice.zero_point(dtype)),
        weights=dice.values((shape[-1], *taps), -128, 127, offset, "int8"),
        weight_zero_point=offset,
        bias=np.zeros(shape[-1], np.int32),
        **geometry,
    )
