"""Rules that turn accumulators into output codes."""

from collections.abc import Callable

import numpy as np

from ..model import Array, Weighted

Rule = Callable[[Array, Weighted], Array]
"""Takes accumulators, channels last, and may overwrite them. They are int32 values, held as
int32 or, exactly, as float32. Gives the layer's output codes."""


def float32_ties_away(accumulators: Array, layer: Weighted) -> Array:
    """Scale in float32, add ±0.5, truncate, add the zero point, clamp."""
    output = layer.output
    multipliers = np.float32(layer.inputs[0].scale) * layer.weight_scales / np.float32(output.scale)
    low, high = (code - output.zero_point for code in layer.clamp)

    v = accumulators.astype(np.float32, copy=False)
    with np.errstate(over="ignore"):  # infinity saturates like any large value
        v *= multipliers
    # Under a ReLU every negative value clamps, so its sign can be ignored.
    v += np.float32(0.5) if low >= 0 else np.copysign(np.float32(0.5), v)
    # The bounds are whole, so clamping first changes nothing and keeps the cast in range.
    v.clip(low, high, out=v)
    codes: Array = v.astype(np.int32).astype(output.dtype)
    codes += output.zero_point  # wraps back into range wherever the narrowing wrapped out of it
    return codes
