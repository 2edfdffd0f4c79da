"""Faults between the scaled value and the stored code."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from ....model import Array
from ....model.layers import Weighted
from ....model.tensor import code_range
from ....reference.arithmetic import WEIGHTED
from ....reference.fixed_point import shift_ties_up
from ....reference.parameters import weighted_ratios
from ....reference.rounding import FixedPoint
from ..scene import Replay, Scene, forms
from .accumulating import wrap

CLAMPED = (*WEIGHTED, "add", "sub", "mul", "activation", "max_pool", "average_pool")


def unclamped(scene: Scene) -> Array:
    """A weighted layer's scaled and rounded accumulators, before the zero point."""
    layer: Weighted = scene.layer
    if layer.integer:
        wide = replace(layer.output, dtype="int32", zero_point=0)
        rule = replace(layer.integer, wraps=False)
        return scene.run(output=wide, clamp=code_range("int32"), integer=rule).astype(np.int64)
    rounding = scene.arithmetic.rounding(layer)
    values = rounding.scaler(weighted_ratios(layer, rounding))(scene.accumulators)
    return values.clip(-(2**40), 2**40).astype(np.int64)


def _stored(store: Callable[[Array, int, int, int], Array]) -> Replay:
    """store(value, zero point, low, high) gives the code, all as int8 kernels see them."""

    def replay(scene: Scene) -> Array:
        output, offset = scene.layer.output, 128 * (scene.layer.output.dtype == "uint8")
        settings = (code - offset for code in (output.zero_point, *scene.layer.clamp))
        return (store(unclamped(scene), *settings) + offset).astype(output.dtype)

    return replay


def _clamp(change: Callable[[Scene, int, int], tuple[int, int]]) -> Replay:
    return lambda scene: scene.run(clamp=change(scene, *scene.layer.clamp))


def _relu_at(code: int, scene: Scene, low: int, high: int) -> tuple[int, int]:
    is_relu = low == scene.layer.output.zero_point
    return (code + 128 * (scene.layer.output.dtype == "uint8") if is_relu else low), high


def _with_shift(
    stage: str, shift: Callable[[Array, Array | int], Array], scene: Scene
) -> Array | None:
    rounding = scene.arithmetic.rounding(scene.layer)
    if scene.layer.integer or not isinstance(rounding, FixedPoint) or not rounding.product:
        return None
    return scene.run(rule=FixedPoint(**{**vars(rounding), stage: shift}))


def _logical(x: Array, bits: Array | int) -> Array:
    """Zeros come in from the left of 32 bits."""
    return wrap(shift_ties_up(x % 2**32, bits), 32)


def _narrow_product(x: Array, bits: Array | int) -> Array:
    return shift_ties_up(wrap(x, 32), bits)


def _negatives_saturate(by_accumulator: bool, scene: Scene) -> Array:
    negative = (scene.accumulators if by_accumulator else unclamped(scene)) < 0
    return np.where(negative, scene.layer.clamp[1], scene.expected)


def _limits(scene: Scene) -> tuple[int, int]:
    return code_range(scene.layer.output.dtype)


FAULTS = [
    *forms(
        "relu-at-zero",
        "A ReLU's lower bound is the output's zero point.",
        CLAMPED,
        ("clamps its ReLU at code 0", _clamp(partial(_relu_at, 0))),
    ),
    *forms(
        "activation-missing",
        "Clamp to the layer's own bounds.",
        CLAMPED,
        ("leaves out the fused activation", _clamp(lambda scene, *_: _limits(scene))),
        ("leaves out the activation's upper bound", _clamp(lambda s, low, _: (low, _limits(s)[1]))),
        (
            "leaves out the activation's lower bound",
            _clamp(lambda s, _, high: (_limits(s)[0], high)),
        ),
    ),
    *forms(
        "wrong-clamp",
        "Clamp to the layer's own bounds.",
        CLAMPED,
        (
            "applies a ReLU that the model lacks",
            _clamp(lambda s, _, high: (s.layer.output.zero_point, high)),
        ),
        (
            "never gives the type's lowest code",
            _clamp(lambda s, low, high: (max(low, _limits(s)[0] + 1), high)),
        ),
    ),
    *forms(
        "output-wraps",
        "Clamp in a wide type, and narrow only then.",
        WEIGHTED,
        ("wraps its output instead of saturating", _stored(lambda v, z, low, high: v + z)),
        (
            "wraps at the top instead of saturating",
            _stored(lambda v, z, low, _: np.maximum(v + z, low)),
        ),
        (
            "wraps at the bottom instead of saturating",
            _stored(lambda v, z, _, high: np.minimum(v + z, high)),
        ),
        (
            "wraps to 8 bits before it clamps",
            _stored(lambda v, z, *ends: wrap(v + z, 8).clip(*ends)),
        ),
    ),
    *forms(
        "narrow-intermediate",
        "Keep the product in 64 bits, and the scaled value in 32.",
        WEIGHTED,
        (
            "keeps the scaled value in 16 bits",
            _stored(lambda v, z, *ends: (wrap(v, 16) + z).clip(*ends)),
        ),
        (
            "clamps to 8 bits before adding the zero point",
            _stored(lambda v, z, *ends: (v.clip(-128, 127) + z).clip(*ends)),
        ),
        (
            "multiplies by the multiplier in 32 bits",
            partial(_with_shift, "product", _narrow_product),
        ),
    ),
    *forms(
        "output-zero-point",
        "Add the output's zero point after scaling.",
        WEIGHTED,
        ("leaves out the output's zero point", _stored(lambda v, _, *ends: v.clip(*ends))),
        ("subtracts the output's zero point", _stored(lambda v, z, *ends: (v - z).clip(*ends))),
    ),
    *forms(
        "logical-shift",
        "Shift a signed value: >>> on `signed` in Verilog, >> in JavaScript.",
        WEIGHTED,
        ("shifts negative values logically", partial(_with_shift, "shift", _logical)),
        *(
            ("takes negative values for large positive ones", partial(_negatives_saturate, early))
            for early in (True, False)
        ),
    ),
]
