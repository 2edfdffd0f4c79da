"""An arithmetic names the rounding rule of each operator."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..errors import FirstbyteError, unknown
from ..model import Layer
from ..model.layers import Activation, Conv, Weighted
from .kernels import Formula, activation, make_kernel, optimized
from .kernels.base import Kernel, Requantize
from .kernels.weighted import requantizer
from .rounding import DOUBLE, Rounding
from .rules import FORMULAS, ROUNDINGS, ZTAQ_FAMILY

WEIGHTED = "conv", "depthwise", "dense"
SCALING = (*WEIGHTED, "add", "sub", "mul", "mean", "quantize", "relu", "leaky_relu", "hard_swish")
"""The operators that take a rounding. An activation goes by its function."""
_RULED = *SCALING, "logistic", "tanh", "softmax"


@dataclass(frozen=True)
class Arithmetic:
    name: str
    rules: Mapping[str, str | Rounding | Formula]
    """By operator, or "operator.uint8" or "conv.grouped" for those alone. The rest are `tflm`'s."""
    is_pinned: Callable[[Layer], bool] = field(default=bool, kw_only=True)
    """Whether the runtime that it describes is known to follow the rule, on a given layer."""

    def __post_init__(self) -> None:
        for key, rule in self.rules.items():
            operator = key.removesuffix(".uint8").removesuffix(".grouped")
            named = [name for name, (_, suits) in FORMULAS.items() if operator in suits]
            named += ROUNDINGS if operator in SCALING else ()
            if not named:
                raise unknown("operator with a rule", key, _RULED)
            if isinstance(rule, str) and rule not in named:
                raise unknown(f"rule for {operator}", rule, named)
            if operator in WEIGHTED and not isinstance(rule, str | Rounding):
                raise FirstbyteError(f"The rule for {operator} must be a Rounding.")

    def rule(self, layer: Layer) -> Rounding | Formula:
        if isinstance(layer, Weighted) and layer.integer:  # which takes no notice of the rule
            return DOUBLE
        rule = next((self.rules[key] for key in _keys(layer) if key in self.rules), DOUBLE)
        if isinstance(rule, str):
            return ROUNDINGS[rule] if rule in ROUNDINGS else FORMULAS[rule][0]
        return rule

    def rounding(self, layer: Weighted) -> Rounding:
        rounding = self.rule(layer)
        assert isinstance(rounding, Rounding)
        return rounding

    def requantizer(self, layer: Weighted) -> Requantize:
        return requantizer(layer, self.rounding(layer))


def takes_rounding(layer: Layer) -> bool:
    return _keys(layer)[-1] in SCALING


def _keys(layer: Layer) -> list[str]:
    """The narrowest first."""
    operator = layer.function if isinstance(layer, Activation) else layer.op
    grouped = ["conv.grouped"] if isinstance(layer, Conv) and layer.groups > 1 else []
    return [*grouped, f"{operator}.{layer.inputs[0].dtype}", operator]


_LITERT = {
    "dense": "float64",
    "hard_swish": "double-float32",
    "logistic": "float-table",
    "tanh": "float-table",
}
_OPTIMIZED = {
    **_LITERT,
    "conv": "double-up",
    "conv.grouped": "double",
    "depthwise": "lanes-8",
    "depthwise.uint8": "double",
    "dense": "double-up",
    "add": "single-operands",
    "add.uint8": "double",
    "mean": "folded-mean",
    "softmax": "table-softmax",
    "quantize": "lanes-16",
}
_XNNPACK = {
    **{key: rule for key, rule in _OPTIMIZED.items() if "." not in key},
    **dict.fromkeys([*WEIGHTED, "mul", "mean"], "float32-even"),
    "add": "add-20",
    "sub": "add-20",
    "quantize": "q8",
    "leaky_relu": "q8",
}

ARITHMETICS = {
    arithmetic.name: arithmetic
    for arithmetic in [
        Arithmetic("float32", dict.fromkeys(WEIGHTED, "float32")),
        Arithmetic("tflm", {}),
        Arithmetic("litert", _LITERT, is_pinned=activation.table_is_pinned),
        Arithmetic("litert-opt", _OPTIMIZED, is_pinned=optimized.pinned_in_litert),
        Arithmetic("xnnpack", _XNNPACK, is_pinned=optimized.pinned_in_xnnpack),
        Arithmetic("single", dict.fromkeys(SCALING, "single")),
        *(Arithmetic(name, dict.fromkeys(WEIGHTED, name)) for name in ZTAQ_FAMILY),
    ]
}


def add_arithmetic(arithmetic: Arithmetic) -> None:
    if not re.fullmatch(r"\w[\w.-]*", arithmetic.name):
        raise FirstbyteError(f"{arithmetic.name!r} cannot name an arithmetic.")
    if ARITHMETICS.setdefault(arithmetic.name, arithmetic) != arithmetic:
        raise FirstbyteError(f"There is an arithmetic {arithmetic.name!r} already.")


def find_arithmetic(name: str) -> Arithmetic:
    if name not in ARITHMETICS:
        raise unknown("arithmetic", name, ARITHMETICS)
    return ARITHMETICS[name]


def prepare(layer: Layer, arithmetic: Arithmetic) -> Kernel:
    """The layer's kernel, with all that does not depend on the input done once."""
    return make_kernel(layer, arithmetic.rule(layer))
