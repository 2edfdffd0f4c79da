"""Faults in scaling: each is the layer's own rule with one thing changed, or another rule."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from ....model import CLASS, Array, Layer
from ....model.layers import Weighted
from ....model.layers.weighted import IntegerRounding
from ....reference import ARITHMETICS, Arithmetic
from ....reference import fixed_point as fp
from ....reference.arithmetic import takes_rounding
from ....reference.kernels import Formula
from ....reference.rounding import (
    DOUBLE,
    FixedPoint,
    FloatingPoint,
    Lanes,
    Rounding,
    Scale,
    Shift,
    add_half_and_truncate,
)
from ....reference.rules import ROUNDINGS
from ..scene import Fault, Scene

Rival = tuple[str, str, Rounding | Formula]
"""An id, a finding, and the rule that does that."""

_TIES: dict[str, tuple[str, str, Shift, Scale]] = {
    "half_even": ("ties-to-even", "rounds ties to even", fp.shift_ties_even, np.rint),
    "half_up": ("ties-up", "rounds ties toward +∞", fp.shift_ties_up, lambda v: np.floor(v + 0.5)),
    "half_away": ("ties-away", "rounds ties away from zero", fp.shift_ties_away, fp.away),
    "floor": ("truncation", "rounds down, as a plain shift does", fp.shift_floor, np.floor),
    "truncate": ("truncation", "truncates toward zero", fp.shift_truncate, np.trunc),
}
_FLOAT_TIES: list[tuple[Scale, str]] = [
    (add_half_and_truncate, "away from zero"),
    (fp.away, "away from zero, by roundf"),
    (np.rint, "to even"),
]
_NAMED = {
    "float64": ("float64", "scales in float64"),
    "double": ("double-rounding", "scales in fixed point, and rounds twice"),
    "single": ("single-rounding", "scales in fixed point, and rounds once"),
    "no-rounding": ("truncation", "scales in fixed point, and does not round"),
    "double-up": ("ties-up", "scales in fixed point, and rounds ties toward +∞ twice"),
    "lanes-8": ("ties-up", "rounds ties toward +∞ in each whole group of 8 channels"),
    "lanes-16": ("ties-up", "rounds ties toward +∞ in each whole group of 16 channels"),
}


@dataclass(frozen=True)
class _Reordered(Rounding):
    """The same rule, on a float32 ratio that is formed in another order."""

    rule: Rounding
    form: Callable[[Any, Any, Any], Any]

    def ratio(self, a: ArrayLike, b: ArrayLike, output: float) -> Array:
        with np.errstate(over="ignore"):
            ratios = self.form(*(np.asarray(each, np.float32) for each in (a, b, output)))
        return np.nan_to_num(ratios).astype(np.float64)

    def scaler(self, ratios: Array) -> Scale:
        return self.rule.scaler(ratios)


@dataclass(frozen=True)
class _Chopped(FixedPoint):
    """A narrow multiplier that is the top of the 32-bit one, unrounded."""

    kept: int = 16

    def split(self, ratios: Array) -> tuple[Array, Array]:
        multipliers, exponents = super().split(ratios)
        return multipliers >> (self.bits - self.kept) << (self.bits - self.kept), exponents


@dataclass(frozen=True)
class _Cast(FixedPoint):
    """The multiplier is cast to an integer, not rounded."""

    def split(self, ratios: Array) -> tuple[Array, Array]:
        exponents = np.frexp(ratios)[1].astype(np.int64)
        multipliers = np.ldexp(ratios, self.bits - 1 - exponents).astype(np.int64)
        return fp.limit_shift(multipliers, exponents)


_ORDERS = {
    "input × (weight / output)": lambda a, b, out: a * (b / out),
    "(input / output) × weight": lambda a, b, out: a / out * b,
    "input × weight × (1 / output)": lambda a, b, out: a * b * (1 / out),
}


def rivals(layer: Layer, arithmetic: Arithmetic) -> list[Rival]:
    """Every rule that a port might use in place of the right one."""
    right = arithmetic.rule(layer)
    found: dict[object, Rival] = {}
    scales = takes_rounding(layer)
    for rival in *(_edits(right) if scales else ()), *_others(layer, scales):
        found.setdefault(rival[2], rival)
    found.pop(right, None)
    return list(found.values())


def faults(scene: Scene) -> Iterator[Fault]:
    layer, arithmetic = scene.layer, scene.arithmetic
    if scene.stage == CLASS:
        return
    if isinstance(layer, Weighted) and layer.integer:
        yield from _of_integer_scale(scene)
        return
    for id, finding, rule in rivals(layer, arithmetic):
        alike = [name for name, other in ARITHMETICS.items() if other.rule(layer) == rule]
        fix = f"Follow {arithmetic.name}'s rule, which docs/arithmetics.md gives"
        if alike:
            finding += f", as {' and '.join(alike[:3])} do{'es' * (len(alike) == 1)}"
            fix += f". Or, if that is meant, check with --arithmetic {alike[0]}"
        yield Fault(id, finding, f"{fix}.", [layer.op], partial(Scene.run, rule=rule), local=True)


def _half_then_truncate(v: Array) -> Array:
    return np.trunc(v + v.dtype.type(0.5))


def _edits(right: Rounding | Formula) -> Iterator[Rival]:
    if isinstance(right, FloatingPoint):
        for id, finding, _, to_whole in _TIES.values():
            yield id, finding, replace(right, to_whole=to_whole)
        finding = "adds a half and truncates, even below zero"
        yield "half-then-truncate", finding, replace(right, to_whole=_half_then_truncate)
        if right.dtype == "float32":
            yield "float64", "scales in float64", ROUNDINGS["float64"]
            yield (
                "float64",
                "multiplies by the float32 ratio in float64",
                replace(right, dtype="float64"),
            )
    elif isinstance(right, FixedPoint):
        yield from _fixed_point_edits(right)
    if isinstance(right, Rounding) and not isinstance(right, Lanes):
        for precision in "float64", "mixed", "float32":
            words = {"mixed": "with their product rounded to float32"}.get(
                precision, f"in {precision}"
            )
            finding = f"forms the ratio of the scales {words}"
            yield "ratio-precision", finding, replace(right, precision=precision)
        for words, form in _ORDERS.items():
            yield (
                "ratio-precision",
                f"forms the ratio as {words}, in float32",
                _Reordered(right, form),
            )


def _fixed_point_edits(right: FixedPoint) -> Iterator[Rival]:
    once = replace(right, product=None, shift=fp.shift_ties_up)
    twice = replace(right, product=fp.shift_ties_up, shift=fp.shift_ties_away)
    yield "single-rounding", "rounds once, not twice", once
    yield "double-rounding", "rounds the product, and then rounds the shift", twice
    yield (
        "truncation",
        "rounds neither the product nor the shift",
        replace(right, product=fp.shift_floor, shift=fp.shift_floor),
    )
    for id, finding, shift, _ in _TIES.values():
        yield id, finding, replace(right, shift=shift)
        if right.product and right.shift is not fp.shift_floor:
            stage = "no-multiplier-rounding" if id == "truncation" else id
            yield stage, f"{finding}, in the product's high half", replace(right, product=shift)
        if right.product:
            whole = id if id == "truncation" else "single-rounding"
            yield whole, f"shifts the whole product once, and {finding}", replace(once, shift=shift)
    if right.product:
        finding = "shifts the nudged product, where it should divide"
        yield "nudge-then-shift", finding, replace(right, product=fp.shift_nudged)
    for bits in 8, 12, 16, 18, 24, 25, 32:  # 18 and 25 are the ports of FPGAs' multipliers
        id = "narrow-multiplier" if bits < right.bits else "wide-multiplier"
        yield id, f"uses a {bits}-bit multiplier", replace(right, bits=bits)
        if bits < right.bits:
            finding = f"keeps only the top {bits} bits of the multiplier"
            yield id, finding, _Chopped(**vars(right), kept=bits)
    if not right.shared_shift:
        yield "multiplier-truncated", "truncates the multiplier", _Cast(**vars(right))
    shared = "shares one shift among all channels", "gives each channel its own shift"
    toggled = replace(right, shared_shift=not right.shared_shift)
    yield (
        ("shared-shift", "unshared-shift")[right.shared_shift],
        shared[right.shared_shift],
        toggled,
    )


def _others(layer: Layer, scales: bool) -> Iterator[Rival]:
    for name, (id, finding) in _NAMED.items() if scales else ():
        yield id, finding, ROUNDINGS[name]
    for to_whole, ties in _FLOAT_TIES if scales else ():
        finding = f"scales in float32, with ties {ties}"
        rule = FloatingPoint("float32", to_whole, precision="float32")
        yield "float-requantization", finding, rule
        finding += ", by a ratio formed in float64"  # as where a code generator works it out
        yield "float-requantization", finding, replace(rule, precision="float64")
    for name, arithmetic in ARITHMETICS.items():
        if (
            scales
            or arithmetic.rule(layer) is DOUBLE
            or not isinstance(arithmetic.rule(layer), Rounding)
        ):
            yield f"{name}-arithmetic", "computes it another way", arithmetic.rule(layer)


def _of_integer_scale(scene: Scene) -> Iterator[Fault]:
    def changed(id: str, finding: str, fix: str, **fields: Any) -> Fault:
        def replay(scene: Scene) -> Array:
            return scene.run(integer=structs.replace(scene.layer.integer, **fields))

        return Fault(id, finding, fix, [scene.op], replay)

    rule = scene.layer.integer
    for rounding in get_args(IntegerRounding):
        yield changed(*_TIES[rounding][:2], f"The model says {rule.rounding}.", rounding=rounding)
    order = ("after", "before")[rule.bias_after], ("before", "after")[rule.bias_after]
    finding, fix = f"adds the bias {order[0]} the shift", f"Add it {order[1]} the shift."
    yield changed("bias-scale", finding, fix, bias_after=not rule.bias_after)
    if rule.wraps:
        yield changed("saturates", "saturates its output", "Keep the low bits.", wraps=False)
    for step, words in (1, "more"), (-1, "fewer"):
        finding = f"shifts by one bit {words} than the model"
        yield changed("wrong-shift", finding, "Check the shift.", shifts=rule.shifts + step)
