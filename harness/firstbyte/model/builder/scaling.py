"""The keywords that say how a layer's result becomes its output codes."""

from typing import Any, Literal, TypedDict, get_args

import numpy as np
from numpy.typing import ArrayLike

from ...errors import FirstbyteError, unknown
from ..layers import IntegerScale
from ..layers.weighted import IntegerRounding
from ..tensor import Array, Tensor, code_range, float32_scales
from ..window import Pair
from .arguments import integers, pair, whole

Overflow = Literal["saturate", "wrap"]


class Codes(TypedDict, total=False):
    """What an output's codes mean."""

    scale: float
    zero_point: int


class ClampedCodes(Codes, total=False):
    relu: bool
    clamp: Pair


class IntegerKeywords(TypedDict, total=False):
    multiplier: ArrayLike
    shift: ArrayLike
    rounding: IntegerRounding
    overflow: Overflow
    bias_after: bool


class Scaling(ClampedCodes, IntegerKeywords, total=False):
    """Of a layer with weights: `weight_scale` and `scale`, or else a `shift`."""

    dtype: str
    weight_scale: ArrayLike
    weight_zero_point: int


def check_keywords(layer: str, given: Codes, valid: type) -> None:
    for keyword in given.keys() - valid.__annotations__:
        raise FirstbyteError(f"{layer}: {unknown('keyword', keyword, valid.__annotations__)}")


def clamp_of(output: Tensor, codes: ClampedCodes) -> Pair:
    low, high = pair(codes.get("clamp", code_range(output.dtype)))
    return max(low, output.zero_point) if codes.get("relu") else low, high


def weighted_fields(
    output: Tensor, weights: Array, bias: ArrayLike | None, scaling: Scaling
) -> dict[str, Any]:
    name, zero_point = output.name, whole(scaling.get("weight_zero_point", 0))
    if "weight_zero_point" in scaling and max(zero_point, weights.max()) > 127:
        weights = integers(name, "weights", weights, "uint8").astype(int) - 128
        zero_point -= 128
    return {
        "weights": integers(name, "weights", weights, "int8"),
        "weight_zero_point": zero_point,
        "bias": integers(name, "bias", np.zeros(len(weights)) if bias is None else bias, "int32"),
        "weight_scales": np.atleast_1d(float32_scales(scaling.get("weight_scale", 1), name)),
        "integer": _integer_scale(name, scaling),
        "clamp": clamp_of(output, scaling),
    }


def _integer_scale(layer: str, scaling: Scaling) -> IntegerScale | None:
    if "shift" not in scaling:
        for keyword in scaling.keys() & IntegerKeywords.__annotations__:
            raise FirstbyteError(f"{layer}: `{keyword}` goes with a `shift`, which may be 0.")
        if not scaling.keys() >= {"weight_scale", "scale"}:
            raise FirstbyteError(f"{layer}: give `weight_scale` and `scale`, or else a `shift`.")
        return None
    if "weight_scale" in scaling:
        raise FirstbyteError(f"{layer}: give a `weight_scale` or a `shift`, not both.")
    rounding, overflow = scaling.get("rounding", "floor"), scaling.get("overflow", "saturate")
    for what, word, words in (
        ("rounding", rounding, get_args(IntegerRounding)),
        ("overflow", overflow, get_args(Overflow)),
    ):
        if word not in words:
            raise FirstbyteError(f"{layer}: {unknown(what, word, words)}")
    return IntegerScale(
        np.atleast_1d(integers(layer, "multiplier", scaling.get("multiplier", 1), "int32")),
        np.atleast_1d(integers(layer, "shift", scaling["shift"], "int32")),
        rounding,
        wraps=overflow == "wrap",
        bias_after=bool(scaling.get("bias_after")),
    )
