"""A model with inputs for it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from ..compare.record import run
from ..model import CLASS, Array, Layer, Model
from ..model.layers import AnyLayer
from ..reference import first_maximum
from ..target import Target


class Case(NamedTuple):
    """The first two arguments of a check."""

    model: Model
    inputs: dict[str, Array]
    """Codes by input name, batch first."""

    @property
    def size(self) -> int:
        """The number of inputs."""
        return len(next(iter(self.inputs.values())))

    def rows(self, numbers: Array) -> "Case":
        return Case(self.model, {name: codes[numbers] for name, codes in self.inputs.items()})

    def reference(self, arithmetic: str) -> dict[str, Array]:
        """The codes of every input and layer, and the class."""
        codes = self.inputs | run(self.model, self.inputs, arithmetic=arithmetic)
        return codes | {CLASS: first_maximum(codes[self.model.outputs[0]]).astype(np.int32)}

    def __repr__(self) -> str:
        layers = "; ".join(
            f"{layer.op} {' '.join(str(source.shape) for source in layer.inputs)}"
            for layer in self.model.layers
        )
        return f"<Case under {self.model.arithmetic}: {layers}>"


def model_of(layers: Sequence[Layer], name: str, arithmetic: str) -> Model:
    """Whatever the layers read and do not make is an input. The last one gives the class."""
    read = {source.name: source for layer in layers for source in layer.inputs}
    made = dict.fromkeys(layer.name for layer in layers)
    inputs = tuple(source for source in read.values() if source.name not in made)
    outputs = tuple(name for name in reversed(made) if name not in read)
    return Model(name, inputs, cast(tuple[AnyLayer, ...], tuple(layers)), outputs, arithmetic)


def assemble(
    name: str, layers: Sequence[Layer], codes: Mapping[str, Array], arithmetic: str
) -> Case:
    """A model of these layers alone, with its inputs taken from `codes`."""
    model = model_of(layers, name, arithmetic)
    return Case(model, {source.name: codes[source.name] for source in model.inputs})


def side_by_side(cases: Sequence[Case]) -> Case:
    """One model of unconnected parts, whose names start with n0_, n1_ and so on."""
    layers = [
        replace(
            layer,
            inputs=tuple(replace(each, name=f"n{number}_{each.name}") for each in layer.inputs),
            output=replace(layer.output, name=f"n{number}_{layer.name}"),
        )
        for number, case in enumerate(cases)
        for layer in case.model.layers
    ]
    codes = {
        f"n{number}_{name}": batch
        for number, case in enumerate(cases)
        for name, batch in case.inputs.items()
    }
    return assemble(cases[0].model.name, layers, codes, cases[0].model.arithmetic)


def runs_any_model(target: Target) -> bool:
    """A list of layers to show ties a target to the model that has them."""
    return not target.fixed_model and target.layers is None
