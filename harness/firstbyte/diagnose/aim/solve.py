"""Solving for inputs that put a layer's accumulators on both sides of its steps."""

from collections.abc import Sequence

import numpy as np

from ...model import Array
from ...model.layers import Conv, Dense, Depthwise, Pool, Weighted
from ...model.tensor import code_range, with_rank
from ...reference.windows import pad, slide
from .staircase import Staircase

_TUNED_TAPS, _ROUNDS, _BLOCK = 12, 48, 1 << 22


def tap_indices(
    layer: Weighted | Pool, positions: Sequence[int] | Array, channel: int | None = None
) -> Array:
    """Where in the flat input each tap of these output positions lies, or −1 in the padding.

    With an output channel, only the taps that it reads.
    """
    (source,) = layer.inputs
    numbers = np.arange(source.size)
    if isinstance(layer, Dense):
        return numbers.reshape(layer.rows, -1)[positions]
    assert isinstance(layer, Conv | Depthwise | Pool)
    windows = slide(
        pad(numbers.reshape(with_rank(source.shape, 4)), layer.window, -1), layer.window
    )
    taps: Array = windows[np.unravel_index(positions, windows.shape[:3])]
    if channel is None or isinstance(layer, Pool):
        return taps
    groups = _groups(layer)
    return np.split(taps, groups, axis=-1)[channel * groups // len(layer.bias)]


def inputs_needed(staircase: Staircase) -> int:
    return -(-2 * len(staircase.steps) // (len(_slots(staircase.layer)) * _groups(staircase.layer)))


def aimed(staircase: Staircase, most: int, seed: int, urgent: Array | None = None) -> Array:
    """A batch of at most so many inputs for the layer. The `urgent` keys come first."""
    layer, random = staircase.layer, np.random.default_rng(seed)
    (source,), groups, slots = layer.inputs, _groups(layer), _slots(layer)
    channels, wanted = _goals(staircase, urgent, random)

    # Groups read different channels of the input, so each has every slot to itself.
    group = channels * groups // len(layer.bias)
    order = np.argsort(group, kind="stable")
    turn = np.empty_like(order)
    turn[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    kept = turn < most * len(slots)
    channels, wanted, group, turn = (each[kept] for each in (channels, wanted, group, turn))

    windows = tap_indices(layer, slots)
    places = np.stack([part.reshape(len(slots), -1) for part in np.split(windows, groups, axis=-1)])
    weights = staircase.weights * (places[0, 0] >= 0)
    low, high = (code - source.zero_point for code in code_range(source.dtype))
    # One more value takes what would fall in the padding.
    codes = np.full(
        (turn.max(initial=-1) // len(slots) + 1, source.size + 1), source.zero_point, source.dtype
    )
    step = max(1, _BLOCK // weights.shape[1])
    for part in (slice(start, start + step) for start in range(0, len(turn), step)):
        totals = wanted[part] - staircase.bias[channels[part]]
        x = _solve(weights, channels[part], totals, low, high, random)
        rows, slot = np.divmod(turn[part], len(slots))
        codes[rows[:, None], places[group[part], slot]] = x + source.zero_point
    return codes[:, :-1].reshape(-1, *source.shape)


def _groups(layer: Weighted) -> int:
    if isinstance(layer, Depthwise):
        return layer.inputs[0].shape[-1]
    return layer.groups if isinstance(layer, Conv) else 1


def _slots(layer: Weighted) -> Array:
    """Output positions whose windows share no input, and lie as far inside the image as any."""
    count = layer.output.size // len(layer.bias)
    if not isinstance(layer, Conv | Depthwise):
        return np.arange(count)
    window, grid = layer.window, np.arange(count).reshape(with_rank(layer.output.shape, 4)[:3])
    for axis, size in enumerate(layer.inputs[0].shape[-3:-1]):
        starts = np.arange(grid.shape[axis + 1]) * window.stride[axis] - window.padding[axis][0]
        taps = starts[:, None] + np.arange(window.kernel[axis]) * window.dilation[axis]
        inside = (taps >= 0) & (taps < size)
        alike = np.flatnonzero((inside == inside[inside.sum(axis=1).argmax()]).all(axis=1))
        grid = grid.take(alike[:: -(-window.span[axis] // window.stride[axis])], axis + 1)
    return grid.ravel()


def _goals(
    staircase: Staircase, urgent: Array | None, random: np.random.Generator
) -> tuple[Array, Array]:
    """A channel and an accumulator for each side of each step, in the order to try them."""
    edges, keys = staircase.edges, staircase.keys(staircase.edges)
    # Of a family's channels, take the one whose range has the step nearest its middle.
    margin = np.minimum(edges - staircase.lowest, staircase.highest - edges)
    rows, channels = np.nonzero(staircase.in_range)
    best = np.argsort(-margin[rows, channels], kind="stable")
    chosen = random.permutation(best[np.unique(keys[rows, channels][best], return_index=True)[1]])
    if urgent is not None:
        step = keys[rows[chosen], channels[chosen]]
        chosen = chosen[
            np.argsort(~(np.isin(step, urgent) | np.isin(step - 1, urgent)), kind="stable")
        ]
    return channels[chosen].repeat(2), (
        edges[rows[chosen], channels[chosen], None] - [1, 0]
    ).ravel()


def _solve(
    weights: Array, channels: Array, totals: Array, low: int, high: int, random: np.random.Generator
) -> Array:
    """Rows x between low and high with x · weights[channel] = total, or as near as was found."""
    w = weights[channels]
    sizes, signs = np.abs(w), np.sign(w)
    # Count each code from the end that makes its product least. Raise all alike, then some by one.
    base, span = np.where(w < 0, high, low).astype(np.int32), high - low
    need = totals - (base * w).sum(axis=1, dtype=np.int64)
    running = sizes.cumsum(axis=1, dtype=np.int64)
    level, rest = np.divmod(need, np.maximum(running[:, -1], 1))
    raised = (level[:, None] + (running <= rest[:, None])).clip(0, span).astype(np.int32)
    need -= (raised * sizes).sum(axis=1, dtype=np.int64)

    # Settle what is left on a few taps, from the largest weight down, after more and more jitter.
    ranked = np.argsort(-np.abs(weights), axis=1, kind="stable")
    live = np.maximum(np.count_nonzero(weights, axis=1), 1)
    count = min(_TUNED_TAPS, weights.shape[1])
    ranks = (live[:, None] - count).clip(0) * np.linspace(0, 1, count) + np.arange(count)
    taps = np.take_along_axis(ranked, ranks.astype(int), axis=1)[channels]
    tuned, size = (
        np.take_along_axis(each, taps, axis=1).astype(np.int64) for each in (raised, sizes)
    )
    for jitter in range(_ROUNDS):
        if not len(unsolved := np.flatnonzero(need)):
            break
        before, by = tuned[unsolved], size[unsolved]
        x = (before + random.integers(-jitter, jitter + 1, before.shape)).clip(0, span)
        left = need[unsolved] - ((x - before) * by).sum(axis=1)
        for tap in range(count):
            moved = (x[:, tap] + np.rint(left / np.maximum(by[:, tap], 1)).astype(np.int64)).clip(
                0, span
            )
            left -= (moved - x[:, tap]) * by[:, tap]
            x[:, tap] = moved
        better = np.abs(left) <= np.abs(need[unsolved])
        tuned[unsolved[better]], need[unsolved[better]] = x[better], left[better]
    np.put_along_axis(raised, taps, tuned, axis=1)
    solved: Array = base + signs * raised
    return solved
