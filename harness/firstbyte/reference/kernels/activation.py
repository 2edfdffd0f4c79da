"""The unary activations. Each is worked out once for all 256 codes."""

import math
from collections.abc import Callable

import numpy as np

from ...model import Array, Layer
from ...model.layers import Activation
from ..fixed_point import (
    away,
    exp,
    quantize_multiplier,
    reciprocal,
    saturate,
    shift_ties_away,
    shift_ties_up,
    shift_truncate,
)
from ..rounding import DOUBLE, Rounding
from .base import Kernel, centred, every_code, look_up, to_codes


def activation(layer: Activation, rounding: Rounding) -> Kernel:
    return tabled(layer, lambda x: _FUNCTIONS[layer.function](layer, rounding, x))


def float_table(layer: Activation, error: float = 0) -> Kernel:
    """LiteRT's logistic and tanh, in float32. `error` is a relative one, in the function."""
    one = np.float32(1)

    @np.errstate(over="ignore")
    def function(x: Array) -> Array:
        # Through float64, which gives the nearest float32 on any machine.
        real = (x.astype(np.float32) * np.float32(layer.inputs[0].scale)).astype(np.float64)
        if layer.function == "tanh":
            value = np.tanh(real).astype(np.float32)
        else:
            value = one / (one + np.exp(-real).astype(np.float32))
        return away(value * np.float32(1 + error) * (one / np.float32(layer.output.scale)))

    return tabled(layer, function)


def table_is_pinned(layer: Layer) -> bool:
    """LiteRT calls the C library, whose last bits decide a value that lies beside a tie."""
    if not isinstance(layer, Activation) or layer.function not in ("logistic", "tanh"):
        return True
    codes = every_code(layer.inputs[0])
    below, above = (float_table(layer, error)(codes) for error in (-(2**-21), 2**-21))
    return np.array_equal(below, above)


def tabled(layer: Layer, function: Callable[[Array], Array]) -> Kernel:
    """`function` works between codes less their zero points."""
    (source,) = layer.inputs
    table = to_codes(layer, function(centred(every_code(source), source)))
    return lambda batch: look_up(table, batch)


def _relu(layer: Activation, rounding: Rounding, x: Array, slope: float = 1) -> Array:
    return rounding.scaler(rounding.ratio(layer.inputs[0].scale, slope, layer.output.scale))(x)


def _leaky_relu(layer: Activation, rounding: Rounding, x: Array) -> Array:
    return np.where(x >= 0, _relu(layer, rounding, x), _relu(layer, rounding, x, layer.alpha))


def _logistic(layer: Activation, _: Rounding, x: Array) -> Array:
    magnitude, saturated = _in_q27(layer, x)
    value = saturate(2 * reciprocal((exp(-magnitude, 27) + 2**31) >> 1))
    value = np.where(saturated, 2**31 - 1, value)
    return shift_ties_away(np.where(x < 0, 2**31 - 1 - value, value), 23)


def _tanh(layer: Activation, _: Rounding, x: Array) -> Array:
    magnitude, saturated = _in_q27(layer, x)
    value = saturate(4 * (reciprocal((exp(-magnitude, 26) + 2**31) >> 1) - 2**29))
    return shift_ties_away(np.sign(x) * np.where(saturated, 2**31 - 1, value), 24)


def _in_q27(layer: Activation, x: Array) -> tuple[Array, Array]:
    """|real value| with 27 fraction bits, and where that is too large to be worked out."""
    multiplier, shift = quantize_multiplier(layer.inputs[0].scale * 2**27)
    radius = math.floor(15 * 2**27 / 2.0 ** int(shift))
    saturated = np.abs(x) >= radius
    return np.abs(DOUBLE.integer_scaler(multiplier, shift)(x * ~saturated)), saturated


def _hard_swish(layer: Activation, rounding: Rounding, x: Array) -> Array:
    """x × relu6(x + 3) / 6, in 16-bit fixed point."""

    def split(scale: float) -> tuple[Array, int]:
        ratio = rounding.ratio(layer.inputs[0].scale, 1 / 128, scale)
        multiplier, exponent = quantize_multiplier(ratio)
        return saturate(shift_ties_up(multiplier, 16), 16), int(exponent)

    fine = x << 7
    multiplier, exponent = split(3 / 32768)
    gate = shift_ties_up(saturate(fine << max(exponent - 1, 0), 16) * multiplier, 15)
    gate = saturate(2 * gate, 16) if exponent > 0 else shift_ties_away(gate, -exponent)
    gate = (gate + 2**15) >> 1

    multiplier, exponent = split(layer.output.scale)
    product = shift_truncate(gate * shift_ties_up(fine * multiplier, 15), 15)
    return shift_ties_away(product, -exponent)


_FUNCTIONS = {
    "relu": _relu,
    "leaky_relu": _leaky_relu,
    "logistic": _logistic,
    "tanh": _tanh,
    "hard_swish": _hard_swish,
}
