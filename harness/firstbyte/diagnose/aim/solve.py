"""Solving for inputs that put a layer's accumulators on both sides of its steps."""

from collections.abc import Sequence

import numpy as np

from ...model import Array
from ...model.layers import Conv, Dense, Depthwise, Pool, Weighted
from ...model.tensor import code_range, with_rank
from ...reference.windows import pad, slide
from .staircase import Staircase

_TUNED_TAPS, _ROUNDS, _BLOCK = 12, 48, 1 << 20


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
    solve, step = _Solver(weights, low, high, random), max(1, _BLOCK // weights.shape[1])
    for part in (slice(start, start + step) for start in range(0, len(turn), step)):
        totals = wanted[part] - staircase.bias[channels[part]]
        x = solve(channels[part], totals)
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


class _Solver:
    """Finds rows x between low and high with x · weights[channel] = total, or as near as it can.

    It counts each code from the end that makes its product least. It raises all alike, then the
    first few by one more, and settles what is left on a few taps.
    """

    def __init__(self, weights: Array, low: int, high: int, random: np.random.Generator) -> None:
        self._span, self._random = high - low, random
        kind = np.int16 if self._span < 256 else np.int32
        self._base: Array = np.where(weights < 0, high, low).astype(kind)
        self._signs, sizes = np.sign(weights), np.abs(weights)
        self._least = np.multiply(self._base, weights, dtype=np.int32).sum(axis=1, dtype=np.int64)
        self._running = np.pad(sizes, [(0, 0), (1, 0)]).cumsum(axis=1, dtype=np.int64)
        # Each channel's running totals lie above the last one's, so that one search serves all.
        self._offsets = np.arange(len(weights)) << 40
        self._ladder = (self._running + self._offsets[:, None]).ravel()

        live = np.maximum(np.count_nonzero(weights, axis=1), 1)
        count = min(_TUNED_TAPS, weights.shape[1])
        ranks = (live[:, None] - count).clip(0) * np.linspace(0, 1, count) + np.arange(count)
        ranked = np.argsort(-sizes, axis=1, kind="stable")
        self._taps = np.take_along_axis(ranked, ranks.astype(int), axis=1)
        self._sizes = np.take_along_axis(sizes, self._taps, axis=1).astype(np.int64)

    def __call__(self, channels: Array, totals: Array) -> Array:
        whole, depth = self._running[channels, -1], self._base.shape[1]
        need = totals - self._least[channels]
        level, rest = np.divmod(need.clip(0, self._span * whole), np.maximum(whole, 1))
        found = np.searchsorted(self._ladder, rest + self._offsets[channels], "right")
        first = (found - 1 - channels * (depth + 1)) * (level < self._span)
        need -= level * whole + self._running[channels, first]

        taps = self._taps[channels]
        tuned = self._settled(level[:, None] + (taps < first[:, None]), self._sizes[channels], need)
        raised = level.astype(self._base.dtype)[:, None] + (np.arange(depth) < first[:, None])
        np.put_along_axis(raised, taps, tuned, axis=1)
        return self._base[channels] + self._signs[channels] * raised

    def _settled(self, tuned: Array, sizes: Array, need: Array) -> Array:
        """From the largest weight down, after more and more jitter."""
        for jitter in range(_ROUNDS):
            if not len(unsolved := np.flatnonzero(need)):
                break
            before, by = tuned[unsolved].T, np.ascontiguousarray(sizes[unsolved].T)
            x = self._random.integers(-jitter, jitter + 1, before.shape)
            x = np.clip(x + before, 0, self._span, out=x)
            left = need[unsolved] - ((x - before) * by).sum(axis=0)
            for codes, size in zip(x, by, strict=True):
                moved = (codes + (left + size // 2) // np.maximum(size, 1)).clip(0, self._span)
                left -= (moved - codes) * size
                codes[:] = moved
            better = np.abs(left) <= np.abs(need[unsolved])
            tuned[unsolved[better]], need[unsolved[better]] = x.T[better], left[better]
        return tuned
