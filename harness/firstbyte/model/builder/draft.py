"""A graph that is still growing."""

from collections.abc import Sequence
from typing import Self, get_args

from ...errors import FirstbyteError, unknown
from ..graph import Model
from ..layers import AnyLayer
from ..tensor import Tensor
from .arguments import whole
from .layouts import WeightLayout
from .scaling import Codes


class Draft:
    def __init__(
        self,
        name: str = "model",
        *,
        arithmetic: str = "float32",
        weight_layout: WeightLayout = "ohwi",
    ) -> None:
        self._name, self._arithmetic, self._layout = name, arithmetic, weight_layout.lower()
        if self._layout not in get_args(WeightLayout):
            raise unknown("weight layout", weight_layout, get_args(WeightLayout))
        self._inputs: list[Tensor] = []
        self._layers: list[AnyLayer] = []
        self._tensors: dict[str, Tensor] = {}
        self._unscaled: set[str] = set()
        """Plain integers. Their scale of 1 must not pass for one that the user forgot to give."""

    def input(
        self,
        shape: Sequence[int],
        *,
        scale: float | None = None,
        zero_point: int = 0,
        dtype: str = "int8",
        name: str = "input",
    ) -> Self:
        """Layers with an integer `shift` need no scale."""
        if scale is None:
            self._unscaled.add(name)
            scale = 1
        self._tensors[name] = Tensor(
            name, tuple(map(whole, shape)), dtype, scale, whole(zero_point)
        )
        self._inputs.append(self._tensors[name])
        return self

    def layer(self, layer: AnyLayer) -> Self:
        """Add any of `firstbyte.model.layers`."""
        if not isinstance(layer, AnyLayer):
            raise FirstbyteError(f"Expected one of firstbyte.model.layers, not {layer!r}.")
        self._layers.append(layer)
        self._tensors[layer.name] = layer.output
        return self

    def tensor(self, name: str | None = None) -> Tensor:
        """The tensor of that name, or the one added last."""
        if not self._tensors:
            raise FirstbyteError("Add an input before any layer.")
        if name is None:
            return next(reversed(self._tensors.values()))
        if name not in self._tensors:
            raise unknown("tensor", name, self._tensors)
        return self._tensors[name]

    def build(self, *, outputs: str | Sequence[str] | None = None) -> Model:
        """The output defaults to the last layer."""
        outputs = [outputs] if isinstance(outputs, str) else outputs
        names = tuple(outputs or [layer.name for layer in self._layers[-1:]])
        return Model(self._name, tuple(self._inputs), tuple(self._layers), names, self._arithmetic)

    def _output(
        self, name: str, shape: Sequence[int], sources: Sequence[Tensor], codes: Codes
    ) -> Tensor:
        """Quantized as its sources are, unless `codes` has a scale."""
        first = sources[0]
        if "scale" in codes:
            self._require_scales(name, sources)
            scale, zero_point = codes["scale"], 0
        elif len({source.quantization for source in sources}) > 1:
            raise FirstbyteError(f"{name}: its inputs are quantized differently. Give a `scale`.")
        else:
            scale, zero_point = first.scale, first.zero_point
            if first.name in self._unscaled:
                self._unscaled.add(name)
        zero_point = whole(codes.get("zero_point", zero_point))
        return Tensor(name, tuple(shape), first.dtype, scale, zero_point)

    def _require_scales(self, layer: str, sources: Sequence[Tensor]) -> None:
        for name in self._unscaled & {source.name for source in sources}:
            raise FirstbyteError(
                f"{layer} works with float scales, but {name} has none. Give it a `scale`."
            )
