"""Explanations that start from the model's inputs, for a layer whose own inputs were not seen."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ...model import CLASS, Array
from ...reference import ARITHMETICS, Arithmetic, first_maximum, prepare
from .faults import known_faults
from .matching import replayed
from .scene import Fault, Scene

_MOST_MACS = 10_000_000
"""Beyond this, replaying every fault through the whole model takes too long."""


def whole_model_faults(scene: Scene, hidden: set[str]) -> Iterator[Fault]:
    """Each other arithmetic and, on a small model, each fault in every hidden layer."""
    layers, alike = scene.model.layers, dict[object, list[Arithmetic]]()
    for arithmetic in scene.arithmetic, *ARITHMETICS.values():
        alike.setdefault(tuple(map(arithmetic.rule, layers)), []).append(arithmetic)
    for first, *rest in list(alike.values())[1:]:
        finding = f"computes the model as {' or '.join(each.name for each in (first, *rest))} does"
        fix = f"If that is meant, check with --arithmetic {first.name}."
        yield Fault(
            f"{first.name}-arithmetic", finding, fix, [scene.op], _under(first), whole_model=True
        )

    if sum(layer.macs for layer in layers) <= _MOST_MACS:
        scenes = [replace(scene, stage=name) for name in hidden]
        faults = {(f.id, f.finding): f for each in scenes for f in known_faults(each)}
        for fault in faults.values():
            finding = f"{fault.finding}, in the layers that were not seen too"
            yield replace(
                fault, finding=finding, replay=_throughout(fault, hidden), whole_model=True
            )


def _under(arithmetic: Arithmetic) -> Callable[[Scene], Array]:
    def kernel(scene: Scene) -> Array:
        layer = scene.layer
        return prepare(layer, arithmetic)(*(scene.codes[source.name] for source in layer.inputs))

    return lambda scene: _through(scene, kernel)


def _throughout(fault: Fault, hidden: set[str]) -> Callable[[Scene], Array]:
    def replay(last: Scene) -> Array:
        def kernel(scene: Scene) -> Array:
            codes = {**scene.codes, scene.stage: scene.run()}
            struck = scene.stage in (*hidden, last.stage) and scene.op in fault.operators
            faulty = replayed(fault, replace(scene, codes=codes)) if struck else None
            return codes[scene.stage] if faulty is None else faulty

        return _through(last, kernel)

    return replay


def _through(scene: Scene, kernel: Callable[[Scene], Array]) -> Array:
    codes = dict(scene.codes)
    for layer in scene.model.layers:
        codes[layer.name] = kernel(replace(scene, stage=layer.name, codes=codes))
        if layer.name == scene.stage:
            break
    return first_maximum(codes[scene.layer.name]) if scene.stage == CLASS else codes[scene.stage]
