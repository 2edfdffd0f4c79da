"""Faults in the sum of products: zero points, signs, the bias, and widths."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from ....model import Array
from ....model.layers import Conv, Dense
from ....reference.arithmetic import WEIGHTED
from ....reference.fixed_point import saturate
from ....reference.kernels.base import images
from ....reference.windows import im2col, pad, slide
from ..scene import Replay, Scene, forms


def wrap(x: Array, bits: int) -> Array:
    half = 1 << (bits - 1)
    return ((x + half) & (2 * half - 1)) - half


def signed_view(scene: Scene) -> tuple[Array, int]:
    """The input and its zero point as int8 kernels see them."""
    offset = 128 * (scene.input.dtype == np.uint8)
    return scene.input.astype(np.int64) - offset, scene.layer.inputs[0].zero_point - offset


def _terms(term: Callable[[Array, int], Array], padding_too: bool = False) -> Replay:
    """Multiply the weights by term(x, zero point), in place of x − zero point."""

    def replay(scene: Scene) -> Array | None:
        if scene.input.itemsize > 1:
            return None
        x, zero_point = signed_view(scene)
        fill = int(term(np.array(zero_point), zero_point)) * padding_too
        source = replace(scene.layer.inputs[0], dtype="int16", zero_point=fill)
        layer = replace(scene.layer, inputs=(source,))
        sums = scene.accumulate(layer, term(x, zero_point).astype(np.int16))
        return scene.requantize(sums + fill * _weight_sums(scene))

    return replay


def _weight_sums(scene: Scene) -> Array:
    weights = scene.layer.weights.reshape(len(scene.layer.bias), -1).astype(np.int64)
    sums: Array = (weights - scene.layer.weight_zero_point).sum(axis=1)
    return sums


def _bias(change: Callable[[Array], Array]) -> Replay:
    return lambda scene: with_bias(change(scene.layer.bias.astype(np.int64)), scene)


def with_bias(bias: Array, scene: Scene) -> Array:
    if scene.layer.integer and scene.layer.integer.bias_after:
        return scene.run(bias=bias.astype(np.int32))
    return scene.requantize(scene.accumulators + (bias - scene.layer.bias))


def _bias_after_scaling(scene: Scene) -> Array:
    low, high = scene.layer.clamp
    wide = replace(scene.layer.output, dtype="int16")
    codes = scene.run(output=wide, bias=0 * scene.layer.bias, clamp=(-(2**15), 2**15 - 1))
    total: Array = codes + scene.layer.bias.astype(np.int64)
    return total.clip(low, high)


def _narrow(limit: Callable[[Array, int], Array], bits: int, part: str, scene: Scene) -> Array:
    """The part of the accumulator that passes through so many bits: all, or all but the bias."""
    outside = np.zeros_like(scene.layer.bias, np.int64) if part == "all" else scene.layer.bias
    if part == "raw products":
        outside = outside - signed_view(scene)[1] * _weight_sums(scene)
    return scene.requantize(limit(scene.accumulators - outside, bits) + outside)


def _in_runs(
    limit: Callable[[Array], Array], taps: int, centred: bool, scene: Scene
) -> Array | None:
    """The sum of each run of so many products passes through `limit`.

    The codes have had their zero point taken off, or else have been made unsigned.
    """
    layer, (x, zero_point) = scene.layer, signed_view(scene)
    x, fill = (x - zero_point, 0) if centred else (x + 128, zero_point + 128)
    if isinstance(layer, Conv) and layer.groups == 1:
        x = im2col(slide(pad(images(x), layer.window, fill), layer.window))
    elif not isinstance(layer, Dense):
        return None
    weights = layer.weights.reshape(len(layer.bias), -1).astype(np.int16) - layer.weight_zero_point

    def by_run(rows: Array) -> Array:
        """[run, row, tap]"""
        whole = np.pad(rows, [(0, 0), (0, -rows.shape[1] % taps)]).astype(float)
        return whole.reshape(len(rows), -1, taps).swapaxes(0, 1)

    x, weights = by_run(x.reshape(-1, weights.shape[1])), by_run(weights).swapaxes(1, 2)
    lost = np.zeros((x.shape[1], len(layer.bias)), np.int64)
    step = max(1, (1 << 16) // lost.size)
    for runs in (slice(start, start + step) for start in range(0, len(x), step)):
        sums = (x[runs] @ weights[runs]).astype(np.int64)
        lost += (limit(sums) - sums).sum(axis=0)
    return scene.requantize(scene.accumulators + lost.reshape(scene.accumulators.shape))


def _unsigned_weights(scene: Scene) -> Array:
    layer = scene.layer
    negative = replace(
        layer, weights=(layer.weights < 0).astype(np.int8), weight_zero_point=0, bias=0 * layer.bias
    )
    return scene.requantize(scene.accumulators + 256 * scene.accumulate(negative, scene.input))


_CENTRE = "Subtract the input's zero point from each code, in 16 bits or more."
FAULTS = [
    *forms(
        "zero-point-ignored",
        _CENTRE,
        WEIGHTED,
        ("ignores the input's zero point", _terms(lambda x, _: x)),
        ("ignores the input's zero point, in the padding too", _terms(lambda x, _: x, True)),
    ),
    *forms(
        "zero-point-added",
        _CENTRE,
        WEIGHTED,
        ("adds the input's zero point", _terms(np.add)),
        ("adds the input's zero point, in the padding too", _terms(np.add, True)),
    ),
    *forms(
        "zero-point-in-8-bits",
        _CENTRE,
        WEIGHTED,
        ("subtracts the zero point in 8 bits, which wrap", _terms(lambda x, z: wrap(x - z, 8))),
        (
            "subtracts the zero point in 8 bits, which saturate",
            _terms(lambda x, z: saturate(x - z, 8)),
        ),
        ("subtracts the zero point in 8 unsigned bits", _terms(lambda x, z: (x - z) % 256)),
    ),
    *forms(
        "weight-zero-point-ignored",
        "Subtract it from each weight.",
        WEIGHTED,
        ("ignores the weights' zero point", partial(Scene.run, weight_zero_point=0)),
    ),
    *forms(
        "unsigned-bytes",
        "Use int8_t, or `signed` in Verilog. Plain char is unsigned on Arm and RISC-V.",
        WEIGHTED,
        ("reads the input's bytes as unsigned", _terms(lambda x, z: x % 256 - z)),
        (
            "reads the input's bytes as unsigned, in the padding too",
            _terms(lambda x, z: x % 256 - z, True),
        ),
        ("reads the weights as unsigned", _unsigned_weights),
    ),
    *forms(
        "bias-missing",
        "Start each accumulator from its channel's bias.",
        WEIGHTED,
        ("leaves out the bias", _bias(np.zeros_like)),
    ),
    *forms(
        "bias-doubled",
        "Add the bias once, however many tiles a sum takes.",
        WEIGHTED,
        ("adds the bias twice", _bias(lambda bias: 2 * bias)),
    ),
    *forms(
        "bias-narrowed",
        "Keep the bias in 32 bits.",
        WEIGHTED,
        *((f"keeps only {n} bits of the bias", _bias(partial(wrap, bits=n))) for n in (8, 16, 24)),
        *((f"saturates the bias at {n} bits", _bias(partial(saturate, bits=n))) for n in (8, 16)),
    ),
    *forms(
        "bias-scale",
        "The bias has the accumulator's scale: add it before scaling.",
        WEIGHTED,
        ("adds the bias after scaling", _bias_after_scaling),
        *((f"divides the bias by {2**n}", _bias(partial(lambda n, b: b >> n, n))) for n in (1, 8)),
        ("multiplies the bias by 256", _bias(lambda bias: bias << 8)),
    ),
    *forms(
        "saturating-pairs",
        "Widen products to 32 bits before adding them; pmaddubsw does not.",
        WEIGHTED,
        *(
            (
                "saturates each pair of products at 16 bits",
                partial(_in_runs, partial(saturate, bits=16), 2, centred),
            )
            for centred in (False, True)
        ),
    ),
    *forms(
        "narrow-accumulator",
        "Accumulate in 32 bits.",
        WEIGHTED,
        *(
            (f"{verb} its sums at {bits} bits", partial(_narrow, limit, bits, part))
            for verb, limit, widths in [
                ("wraps", wrap, (16, 18, 20, 22, 24, 28, 31)),
                ("saturates", saturate, (16, 24)),
            ]
            for bits in widths
            for part in ("all", "products", "raw products")
        ),
        *(
            (
                f"wraps the sum of each {taps} products at {bits} bits",
                partial(_in_runs, partial(wrap, bits=bits), taps, True),
            )
            for taps, bits in [(1, 16), (2, 16), (4, 16), (8, 16), (8, 18), (16, 16)]
        ),
    ),
]
