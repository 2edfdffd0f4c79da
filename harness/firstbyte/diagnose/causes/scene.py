"""What a fault is replayed on, and the form of a fault."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...model import CLASS, Array, Layer, Model
from ...model.layers import Reshape, Weighted
from ...reference import Arithmetic, Rounding, prepare
from ...reference.kernels import Formula, make_kernel
from ...reference.kernels.weighted import accumulating, requantizer
from ..case import model_of

_REQUANTIZING = {"weight_scales", "clamp"}
"""Fields that leave the accumulators as they are."""


@dataclass(frozen=True)
class Scene:
    """One layer of a model on a batch of inputs. Every array has the batch first."""

    model: Model
    stage: str
    """The layer's name, or "class"."""
    arithmetic: Arithmetic
    codes: Mapping[str, Array]
    """The reference's, for the model's inputs and layers."""

    @cached_property
    def layer(self) -> Any:
        """For the class, it is the layer that the class is picked from."""
        name = self.model.outputs[0] if self.stage == CLASS else self.stage
        return next(layer for layer in self.model.layers if layer.name == name)

    @property
    def op(self) -> str:
        return CLASS if self.stage == CLASS else self.layer.op

    @property
    def input(self) -> Array:
        """What the layer reads, or the first of that."""
        return self.codes[self.layer.name if self.stage == CLASS else self.layer.inputs[0].name]

    @property
    def expected(self) -> Array:
        return self.codes[self.stage]

    @property
    def input_shape(self) -> tuple[int, ...]:
        """As it was before any flattening."""
        made = {layer.name: layer for layer in self.model.layers}
        source = self.layer.inputs[0]
        while len(source.shape) < 3 and isinstance(maker := made.get(source.name), Reshape):
            source = maker.inputs[0]
        return tuple(source.shape)

    def run(
        self, codes: Array | None = None, *, rule: Rounding | Formula | None = None, **fields: Any
    ) -> Array:
        """The reference's kernel, with other input codes, another rule, or other fields."""
        layer: Layer = replace(self.layer, **fields) if fields else self.layer
        if isinstance(layer, Weighted) and codes is None and set(fields) <= _REQUANTIZING:
            rounding = rule if isinstance(rule, Rounding) else self.arithmetic.rounding(layer)
            return requantizer(layer, rounding)(self.accumulators.astype(np.int32))
        first, *rest = (self.codes[source.name] for source in self.layer.inputs)
        kernel = make_kernel(layer, rule or self.arithmetic.rule(self.layer))
        return kernel(first if codes is None else codes, *rest)

    @cached_property
    def accumulators(self) -> Array:
        """Of a layer with weights, as int64 in the output's shape."""
        return self.accumulate(self.layer, self.input)

    def accumulate(self, layer: Weighted, codes: Array) -> Array:
        sums = accumulating(layer, np.asarray)(codes)
        return sums.astype(np.int64).reshape(len(codes), *layer.output.shape)

    @cached_property
    def _requantizer(self) -> Callable[[Array], Array]:
        return self.arithmetic.requantizer(self.layer)

    def requantize(self, accumulators: Array) -> Array:
        return self._requantizer(accumulators.astype(np.int32))

    def top(self) -> "Scene | None":
        """A tall convolution on as few input rows as leave its first output row as it is."""
        layer = self.layer
        if self.op not in ("conv", "depthwise") or len(layer.inputs[0].shape) != 3:
            return None
        (source,), window = layer.inputs, layer.window
        rows = window.span[0] + 1  # a fault may read on into the next
        if 2 * rows > source.shape[0]:
            return None
        source = replace(source, shape=(rows, *source.shape[1:]))
        output = replace(layer.output, shape=window.output_shape(source, len(layer.bias)))
        layer = replace(layer, inputs=(source,), output=output)
        codes = {source.name: self.input[:, :rows]}
        codes[layer.name] = prepare(layer, self.arithmetic)(codes[source.name])
        model = model_of([layer], self.model.name, self.arithmetic.name)
        return Scene(model, self.stage, self.arithmetic, codes)

    def rows(self, rows: Any) -> "Scene":
        codes = {name: batch[rows] for name, batch in self.codes.items()}
        return Scene(self.model, self.stage, self.arithmetic, codes)


@dataclass(frozen=True)
class Fault:
    """A known way to go wrong. Entries that share an id are forms of one fault."""

    id: str
    finding: str
    """What the target does, as in "rounds ties to even"."""
    fix: str
    operators: Collection[str]
    """Those that it can strike, or "class"."""
    replay: Callable[[Scene], Array | None]
    """The codes that a target with this fault gives, or None where it does not apply."""
    whole_model: bool = False
    """Whether the replay starts from the model's inputs, rather than the layer's."""
    local: bool = False
    """Whether its first output row depends only on the input rows near it."""


Replay = Callable[[Scene], Array | None]


def forms(
    id: str, fix: str, operators: Collection[str], *findings: tuple[str, Replay], local: bool = True
) -> list[Fault]:
    return [Fault(id, finding, fix, operators, replay, local=local) for finding, replay in findings]
