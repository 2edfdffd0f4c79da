"""Rules that turn accumulators into output codes."""

from collections.abc import Callable

import numpy as np

from ..model import Array
from ..model.layers import Weighted

Requantize = Callable[[Array], Array]
"""From accumulators, channels last, to codes. It may overwrite them. They are int32 values, held
as int32 or, exactly, as float32."""

Rule = Callable[[Weighted], Requantize]

_HALF = np.float32(0.5)


def float32_ties_away(layer: Weighted) -> Requantize:
    """Scale in float32, add ±0.5, truncate, add the output zero point, clamp."""
    output = layer.output
    multipliers = np.float32(layer.inputs[0].scale) * layer.weight_scales / np.float32(output.scale)
    low, high = (np.float32(code - output.zero_point) for code in layer.clamp)
    narrowest = np.result_type(np.min_scalar_type(int(low)), np.min_scalar_type(int(high)))

    @np.errstate(over="ignore")  # infinity saturates like any large value
    def requantize(accumulators: Array) -> Array:
        v = accumulators.astype(np.float32, copy=False)
        v *= multipliers
        # Under a ReLU every negative value clamps, so its sign can be ignored.
        v += _HALF if low >= 0 else np.copysign(_HALF, v)
        # The bounds are whole, so clamping first changes nothing, and keeps truncation in range.
        v.clip(low, high, out=v)
        codes: Array = v.astype(narrowest).astype(output.dtype, copy=False)
        codes += output.zero_point  # wraps back wherever the second cast wrapped
        return codes

    return requantize
