"""Whole-model inputs that reach the deeper steps at which known rules disagree."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...model import Array, Model
from ...model.tensor import code_range
from ...reference import Arithmetic, prepare
from ...reference.kernels.weighted import accumulating
from .staircase import Staircase

Codes = dict[str, Array]

_BROOD = 32
_MOST_WORK, _MOST_BROODS = 4e10, 400
_FAR = 3000


class Watcher:
    """Runs the reference, and gives the keys of the accumulators of some layers."""

    def __init__(self, model: Model, arithmetic: Arithmetic, watched: Sequence[Staircase]) -> None:
        self._kernels = [(layer, prepare(layer, arithmetic)) for layer in model.layers]
        self._watched = {
            each.layer.name: (each, accumulating(each.layer, np.asarray)) for each in watched
        }

    def __call__(self, inputs: Mapping[str, Array], names: set[str]) -> Codes:
        """By layer, with a row for each input."""
        codes, keys = dict(inputs), dict[str, Array]()
        for layer, kernel in self._kernels:
            sources = [codes[source.name] for source in layer.inputs]
            if layer.name in names:
                staircase, accumulate = self._watched[layer.name]
                keys[layer.name] = staircase.keys(accumulate(*sources)).reshape(len(sources[0]), -1)
            if len(keys) == len(names):
                break
            codes[layer.name] = kernel(*sources)
        return keys


def search(
    model: Model, watch: Watcher, disputes: Sequence[tuple[str, Array]], starts: Codes, seed: int
) -> list[Codes]:
    """Inputs that settle the disputes: each is a layer, and keys of which any one will do.

    It climbs toward each in turn from the nearest input so far, by changing a few values.
    """
    random, found = np.random.default_rng(seed), []
    nearest: dict[int, tuple[float, Codes]] = dict.fromkeys(range(len(disputes)), (np.inf, starts))
    work = _BROOD * sum(layer.macs + 30 * layer.output.size for layer in model.layers)
    brood = starts
    for turn in range(int(min(_MOST_WORK // work, _MOST_BROODS)) + 1):
        keys = watch(brood, {disputes[number][0] for number in nearest})
        for number, (distance, _) in list(nearest.items()):
            name, goals = disputes[number]
            distances = _distances(keys[name], goals)
            row = int(distances.argmin())
            best = {tensor: codes[row : row + 1] for tensor, codes in brood.items()}
            if not distances[row]:
                found.append(best)
                del nearest[number]
            elif distances[row] <= distance + 8:  # a little slack keeps it from sticking
                nearest[number] = distances[row], best
        if not nearest:
            break
        distance, parent = list(nearest.values())[turn % len(nearest)]
        brood = {
            t.name: _mutants(parent[t.name], code_range(t.dtype), distance, random)
            for t in model.inputs
        }
    return found


def _distances(keys: Array, goals: Array) -> Array:
    """For each input, from its nearest accumulator to a goal."""
    middles = (goals[1:] + goals[:-1]) // 2
    distances: Array = np.abs(keys - goals[np.searchsorted(middles, keys)]).min(axis=1)
    return distances


def _mutants(
    parent: Array, limits: tuple[int, int], distance: float, random: np.random.Generator
) -> Array:
    """From a nudge to one value up to noise on all, and the bolder the further there is to go."""
    if distance > _FAR and parent.ndim == 4:  # a network answers to patches more than to noise
        return _patched(parent, limits, random)
    boldness = random.uniform(0, 1 if distance > 200 else 0.5, (_BROOD, *[1] * (parent.ndim - 1)))
    shape = (_BROOD, *parent.shape[1:])
    changed = random.random(shape) < (2 / parent.size) ** (1 - boldness)
    noise = np.rint(random.normal(size=shape) * 4 * 16**boldness)
    mutants: Array = (parent + changed * noise).clip(*limits).astype(parent.dtype)
    return mutants


def _patched(parent: Array, limits: tuple[int, int], random: np.random.Generator) -> Array:
    """Each has one small rectangle at an end of the range."""
    mutants, sides = parent.repeat(_BROOD, axis=0), np.array(parent.shape[1:3])
    for image in mutants:
        (y, x), (height, width) = random.integers(sides), random.integers(1, sides // 4 + 2)
        image[y : y + height, x : x + width] = random.choice(limits)
    return mutants
