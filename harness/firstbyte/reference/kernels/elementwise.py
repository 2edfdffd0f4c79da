"""Add, sub, mul and quantize."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ...model import Array, Tensor
from ...model.layers import Binary, Mul, Quantize, Sub
from ...model.tensor import MAX_AXES
from ..parameters import ADD_SHIFT, binary_ratios
from ..rounding import Rounding
from .base import Kernel, centred, every_code, look_up, ranked, to_codes

_PAIRS = 256 * 256
"""For many values it is quicker to work out every pair of codes once."""


def add(layer: Binary, rounding: Rounding, operand_rounding: Rounding | None = None) -> Kernel:
    """Sub too. Both operands are brought to a common, finer scale."""
    *ratios, output_ratio = binary_ratios(layer, rounding)

    def finer(operand: Tensor, ratio: Array) -> Array:
        scale = (operand_rounding or rounding).scaler(ratio)
        return scale(centred(every_code(operand), operand) << ADD_SHIFT).astype(np.int64)

    first, second = map(finer, layer.operands, ratios)
    second = -second if isinstance(layer, Sub) else second
    scale = rounding.scaler(output_ratio)
    return broadcasting(layer, lambda a, b: scale(look_up(first, a) + look_up(second, b)))


def mul(layer: Mul, rounding: Rounding) -> Kernel:
    first, second = layer.operands
    scale = rounding.scaler(binary_ratios(layer, rounding)[-1])
    return broadcasting(layer, lambda a, b: scale(centred(a, first) * centred(b, second)))


def broadcasting(layer: Binary, combine: Callable[[Array, Array], Array]) -> Kernel:
    """`combine` maps both operands' codes to whole numbers, before the zero point and clamp."""

    @cache
    def table() -> Array:
        first, second = map(every_code, layer.operands)
        return to_codes(layer, combine(first[:, None], second))

    def kernel(*batches: Array) -> Array:
        count = len(batches[0])
        if constant := layer.constant:
            fixed = constant.codes[None]
            batches = (fixed, *batches) if constant.first else (*batches, fixed)
        a, b = (ranked(batch, MAX_AXES) for batch in batches)
        if count * layer.output.size < _PAIRS // 2:
            return to_codes(layer, combine(a, b))
        return table().take(a.view(np.uint8).astype(np.uint16) * 256 + b.view(np.uint8))

    return kernel


def quantize(layer: Quantize, rounding: Rounding) -> Kernel:
    (source,) = layer.inputs
    scale = rounding.scaler(rounding.ratio(source.scale, 1, layer.output.scale))
    return lambda batch: to_codes(layer, scale(centred(batch.reshape(len(batch), -1), source)))
