"""Faults of tiled and vector code: dropped tails, and what one tile leaves for the next."""

from functools import partial

from ....model import Array
from ....reference.arithmetic import WEIGHTED
from ..scene import Scene, forms

_WIDTHS = 32, 16, 8, 4, 2


def _inputs_dropped(width: int, flat: bool, scene: Scene) -> Array | None:
    """Along the whole sum, or along each pixel's channels."""
    weights = scene.layer.weights.copy()
    if scene.op == "depthwise" and not (flat and weights[0].size > width):
        return None  # no probe has more taps, to tell this from a sum that is never made
    rows = weights.reshape(len(weights), -1) if flat else weights
    rows[..., rows.shape[-1] // width * width :] = scene.layer.weight_zero_point
    return scene.run(weights=weights)


def _outputs_dropped(width: int, scene: Scene, *, bias: bool) -> Array:
    sums = scene.accumulators.copy()
    whole = sums.shape[-1] // width * width
    sums[..., whole:] = scene.layer.bias[whole:] * bias
    return scene.requantize(sums)


def _table(values: Array) -> Array:
    """[input, position, channel]"""
    return values.reshape(len(values), -1, values.shape[-1])


def _uncleared(step: int | None, with_bias: bool, scene: Scene) -> Array:
    """Each sum starts from that of the position before, or of the channel `step` before."""
    bias = 0 if with_bias else scene.layer.bias
    sums = _table(scene.accumulators - bias).copy()
    if step is None:
        sums = sums.cumsum(axis=1)
    for lane in range(step or 0):
        sums[..., lane::step] = sums[..., lane::step].cumsum(axis=-1)
    return scene.requantize(sums + bias)


def _never_cleared(scene: Scene) -> Array:
    products = (scene.accumulators - scene.layer.bias).reshape(len(scene.input), -1).cumsum(axis=1)
    return scene.requantize(products.reshape(scene.accumulators.shape) + scene.layer.bias)


def _last_tile_only(width: int, scene: Scene) -> Array:
    weights = scene.layer.weights.copy()
    rows = weights.reshape(len(weights), -1)
    rows[:, : (rows.shape[1] - 1) // width * width] = scene.layer.weight_zero_point
    return scene.run(weights=weights)


def _read_early(width: int, what: str, scene: Scene) -> Array:
    """The first tile is left as it should be, having nothing before it."""
    bias = scene.layer.bias * (what == "products")
    values = scene.expected.copy() if what == "codes" else scene.accumulators - bias
    values[..., width:] = values[..., :-width]
    return values if what == "codes" else scene.requantize(values + bias)


FAULTS = [
    *forms(
        "products-missing",
        "See that the weights and inputs arrive, and that the loop or job runs.",
        WEIGHTED,
        ("adds no products to the bias", lambda scene: _outputs_dropped(2**31, scene, bias=True)),
    ),
    *forms(
        "tail-dropped",
        "Handle what is left after the last whole tile or vector.",
        WEIGHTED,
        *(
            (
                f"drops the {what} after the last whole {width}",
                partial(_inputs_dropped, width, flat),
            )
            for what, flat in (("taps", True), ("input channels", False))
            for width in _WIDTHS
        ),
        *(
            (
                f"sums nothing for the output channels after the last whole {width}",
                partial(_outputs_dropped, width, bias=bias),
            )
            for width in _WIDTHS
            for bias in (True, False)
        ),
    ),
    *forms(
        "accumulator-not-cleared",
        "Clear the accumulators before each output or tile.",
        WEIGHTED,
        *(
            (f"carries each sum on from {whence}", partial(_uncleared, step, with_bias))
            for whence, step in [
                ("the channel before", 1),
                ("the position before", None),
                *((f"the tile of {n} before", n) for n in (4, 8, 16)),
            ]
            for with_bias in (False, True)
        ),
        ("never clears its accumulator", _never_cleared),
    ),
    *forms(
        "stale-result",
        "Wait until the tile is done before reading it.",
        WEIGHTED,
        *(
            (
                f"gives each tile of {n} channels the {what} of the one before",
                partial(_read_early, n, what),
            )
            for n in (4, 8, 16)
            for what in ("products", "sums", "codes")
        ),
    ),
    *forms(
        "last-tile-only",
        "Add each tile's sums to those of the tiles before.",
        WEIGHTED,
        *((f"sums only the last tile of {n} taps", partial(_last_tile_only, n)) for n in _WIDTHS),
    ),
]
