"""The rules that an arithmetic can name."""

from dataclasses import replace

import numpy as np

from .fixed_point import away, shift_floor, shift_nudged
from .kernels import Formula, activation, optimized, softmax
from .rounding import (
    DOUBLE,
    DOUBLE_UP,
    FLOAT32,
    SINGLE,
    FixedPoint,
    FloatingPoint,
    Lanes,
    Rounding,
)

ZTAQ_FAMILY = {
    "ztaq": FixedPoint(bits=16),
    "ztaq-floor": FixedPoint(product=shift_nudged, bits=16),
    "shared-shift": FixedPoint(shared_shift=True),
    "no-multiplier-rounding": FixedPoint(product=shift_floor),
    "no-shift-rounding": FixedPoint(shift=shift_floor),
    "no-rounding": FixedPoint(shift_floor, shift_floor),
    "ztaq-v1": FixedPoint(shift_floor, shift_floor, bits=16),
    "ztaq-v0": FixedPoint(shift_floor, shift_floor, bits=16, shared_shift=True),
}

ROUNDINGS: dict[str, Rounding] = {
    "double": DOUBLE,
    "double-mixed": replace(DOUBLE, precision="mixed"),
    "double-float32": replace(DOUBLE, precision="float32"),
    "double-up": DOUBLE_UP,
    "single": SINGLE,
    "lanes-8": Lanes(8, DOUBLE_UP, DOUBLE),
    "lanes-16": optimized.LANES_16,
    "float64": FloatingPoint("float64", away),
    "float32": FLOAT32,
    "float32-even": FloatingPoint("float32", np.rint, precision="float32"),
    **ZTAQ_FAMILY,
}
"""Each suits any operator that scales."""

FORMULAS: dict[str, tuple[Formula, tuple[str, ...]]] = {
    "float-table": (activation.float_table, ("logistic", "tanh")),
    "table-softmax": (softmax.table_softmax, ("softmax",)),
    "single-operands": (optimized.add_single_operands, ("add", "sub")),
    "add-20": (optimized.add_20_bits, ("add", "sub")),
    "folded-mean": (optimized.folded_mean, ("mean",)),
    "q8": (optimized.gain_8_bits, ("quantize", "leaky_relu")),
}
"""Each with the operators that it suits."""
