"""Putting the faults that fit to the test, on inputs chosen to tell them apart."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from msgspec import structs

from ...compare.check import compare
from ...compare.entrants import Entrant
from ...compare.plan import Plan, make_plan
from ...errors import FirstbyteError
from ...formats.inputs import from_seed
from ...model import CLASS, Array, Layer, Tensor
from ...model.layers import Clamped, Weighted
from ...model.tensor import code_range
from ...target.pool import Pool
from ..aim.solve import aimed
from ..aim.staircase import Staircase, first_reaching
from ..case import Case, model_of, runs_any_model
from .matching import distinct, replayed
from .scene import Fault, Scene

CONFIRMATIONS = 3
"""Fresh cases on which a fault must foretell wrong bytes, where so many can be found."""
_MOST_PROBES, _MOST_WORK = 48, 1e9


def probed(
    faults: list[Fault], scene: Scene, culprit: Entrant, plan: Plan, pool: Pool
) -> list[Fault]:
    """Those that foretell the target's bytes on every probe that is run."""
    alone = runs_any_model(culprit.target) and not any(fault.whole_model for fault in faults)
    layers = [scene.layer] if alone else scene.model.layers
    work = sum(layer.macs + 20 * layer.output.size for layer in layers) * (len(faults) + 1)
    cases = _variations(scene, plan.seed) if alone else _other_inputs(scene, plan.seed)
    confirmed = 0
    for case in islice(cases, int(np.clip(_MOST_WORK // work, 4, _MOST_PROBES))):
        if not faults or (confirmed >= CONFIRMATIONS and len(distinct(faults)) == 1):
            break
        if alone and any(map(culprit.target.avoids, case.model.layers)):
            continue
        probe = replace(scene, model=case.model, codes=case.reference(scene.arithmetic.name))
        foretold = [replayed(fault, probe) for fault in faults]
        outcomes = {codes.tobytes() for codes in foretold if codes is not None}
        wrong = outcomes - {probe.expected.tobytes()}
        if len(outcomes) > 1 or (wrong and confirmed < CONFIRMATIONS):
            actual = _run(case, probe, culprit, plan, pool)
            if actual is not None:
                pairs = zip(faults, foretold, strict=True)
                faults = [f for f, codes in pairs if codes is None or np.array_equal(codes, actual)]
                confirmed += actual.tobytes() in wrong
    return faults


def _run(case: Case, probe: Scene, culprit: Entrant, plan: Plan, pool: Pool) -> Array | None:
    """The target's codes, or None if it does not give them all, or errs before that layer."""
    judge = plan.judges[culprit.arithmetic]
    layers = plan.layers if case.model is plan.model else None
    try:
        rerun = make_plan(
            *case, [judge.named, culprit.named], seed=plan.seed, timeout=plan.timeout, layers=layers
        )
        comparison = compare(rerun, pool)
    except FirstbyteError:
        return None
    (pair,), (evidence,) = comparison.result.pairs, comparison.evidence.values()
    compared = next(layer for layer in pair.layers if layer.layer == probe.stage)
    kept = evidence[probe.stage].differing if probe.stage in evidence else {}
    if (compared.inputs_compared, compared.inputs_differing) != (case.size, len(kept)):
        return None
    actual = probe.expected.copy()
    for row, (_, codes) in kept.items():
        actual[row] = codes
    return actual


def _other_inputs(scene: Scene, seed: int) -> Iterator[Case]:
    """For a model that cannot be changed. Only a first layer can be aimed at."""
    model, layer = scene.model, scene.layer
    if isinstance(layer, Weighted) and scene.stage != CLASS and layer.inputs == model.inputs:
        codes = aimed(Staircase(layer, scene.arithmetic), 64, seed)
        if len(codes):
            yield Case(model, {model.inputs[0].name: codes})
    inputs = from_seed(model, 8 * _MOST_PROBES, seed + 1)
    for first in range(0, inputs.count, 8):
        yield Case(model, inputs.read(first, first + 8))


def _variations(scene: Scene, seed: int) -> Iterator[Case]:
    """The layer alone, with other values. Other shapes could meet other faults."""
    random, layer = np.random.default_rng(seed), scene.layer
    makers = [each for each in scene.model.layers if each.name == layer.inputs[0].name]
    flattening = makers if scene.input_shape != layer.inputs[0].shape else []
    rows = 1 if layer.output.size > 4096 else 8
    for number in range(_MOST_PROBES):
        sources = model_of([*flattening, layer], "probe", scene.arithmetic.name).inputs
        inputs = {each.name: _codes(each, rows, random) for each in sources}
        varied: Layer = layer
        if isinstance(layer, Clamped) and number % 2 and layer.op != "activation":
            varied = structs.replace(layer, clamp=code_range(layer.output.dtype))
        if isinstance(varied, Weighted) and scene.stage != CLASS:
            (codes,) = inputs.values()
            varied = _on_steps(
                varied, scene, codes.reshape(rows, *layer.inputs[0].shape), number, random
            )
        yield Case(model_of([*flattening, varied], "probe", scene.arithmetic.name), inputs)


def _codes(tensor: Tensor, rows: int, random: np.random.Generator) -> Array:
    low, high = code_range(tensor.dtype)
    return random.integers(low, high + 1, (rows, *tensor.shape)).astype(tensor.dtype)


def _on_steps(
    layer: Weighted, scene: Scene, codes: Array, number: int, random: np.random.Generator
) -> Weighted:
    """New scales, and a bias that puts one accumulator of each channel beside a step."""
    if not layer.integer:
        # Powers of two give ties, and on tiny ratios the last bits of a multiplier show.
        count, (source,) = len(layer.weight_scales), layer.inputs
        kind = number // 2 % 4
        powers = [
            random.integers(-9, 1, count),
            random.uniform(-24, -20, count),
            random.uniform(-12, -3, count),
        ]
        middle = sum(code_range(layer.output.dtype)) // 2 + 1
        output = structs.replace(layer.output, zero_point=middle) if number % 2 else layer.output
        scales = layer.weight_scales
        if kind < 3:
            if kind == 0:
                output = structs.replace(output, scale=source.scale)
            scales = (2.0 ** powers[kind] * output.scale / source.scale).astype(np.float32)
        clamp = layer.clamp if output.scale == layer.output.scale else code_range(output.dtype)
        layer = structs.replace(layer, output=output, weight_scales=scales, clamp=clamp)
    channels, (low, high) = len(layer.bias), layer.clamp
    if layer.integer and (layer.integer.wraps or layer.integer.bias_after):
        return layer
    sums = scene.accumulate(layer, codes).reshape(-1, channels) - layer.bias
    pivots = sums[random.integers(len(sums), size=channels), np.arange(channels)]
    wanted = random.integers(min(low + 1, high), high + 1, channels)
    steps = first_reaching(scene.arithmetic.requantizer(layer), wanted)
    bias = (steps - random.integers(2, size=channels) - pivots).clip(-(2**30), 2**30)
    return structs.replace(layer, bias=bias.astype(np.int32))
