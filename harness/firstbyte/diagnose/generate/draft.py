"""A network as it grows. The reference runs each layer at once, so the next can be fitted to it."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ...model import Array, Tensor
from ...model.layers import AnyLayer
from ...model.tensor import code_range
from ...reference import Arithmetic, prepare
from .dice import Dice

Shape = tuple[int, ...]
L = TypeVar("L", bound=AnyLayer)

MOST_CHAINED, MOST_SCALE = 4096, 2**24
"""Of a tensor that another layer may read, so that neither sizes nor scales can snowball."""


class Draft:
    dice: Dice
    """Those of the layer that is being drawn."""

    def __init__(self, arithmetic: Arithmetic, dtypes: list[str], count: int) -> None:
        self.arithmetic, self.dtypes, self.count = arithmetic, dtypes, count
        self.bytes = [dtype for dtype in dtypes if dtype in ("int8", "uint8")] or dtypes
        """The 8-bit types, which are all that most operators take."""
        self.layers: list[AnyLayer] = []
        self.codes: dict[str, Array] = {}
        self._tensors: list[Tensor] = []

    def add(self, layer: AnyLayer) -> None:
        self.codes[layer.name] = self._run(layer)
        self.layers.append(layer)
        self._tensors += [layer.output, *layer.inputs]

    def earlier(self, suits: Callable[[Tensor], object] = bool) -> Tensor | None:
        """Usually a tensor that is there already, if any suits."""
        found = [
            tensor
            for tensor in self._tensors
            if tensor.dtype in self.bytes and tensor.size <= MOST_CHAINED and suits(tensor)
            if 1 / MOST_SCALE < tensor.scale < MOST_SCALE
        ]
        return self.dice.pick(*found, *found[-2:-1], None) if found else None

    def input(self, shape: Shape, like: Tensor | None = None, dtype: str | None = None) -> Tensor:
        """A new input of the model, with its codes."""
        if like:
            quantization = like.quantization
        else:
            dtype = dtype or self.dice.pick(*self.bytes, self.bytes[0])
            quantization = dtype, self.dice.scale(), self.dice.zero_point(dtype)
        tensor = Tensor(f"input{len(self.codes)}", shape, *quantization)
        self.codes[tensor.name] = self.dice.codes(tensor, self.count)
        return tensor

    def source(self, most: int = 600) -> Tensor:
        """Of any shape."""
        return self.earlier() or self.input(self.dice.shape(self.dice.between(1, 4), most))

    def output(self, op: str, shape: Shape, dtype: str, scale: float, zero_point: int) -> Tensor:
        name = f"{op}{len(self.layers) or ''}"
        return Tensor(name, tuple(map(int, shape)), dtype, scale, zero_point)

    def real(self, tensor: Tensor) -> Array:
        return (self.codes[tensor.name] - np.float64(tensor.zero_point)) * tensor.scale

    def fitted(self, op: str, real: Array, dtype: str, unit: float) -> Tensor:
        """An output that holds most of these real values, with one of them on a step.

        They are multiples of `unit`, the worth of 1 in the integer that gets requantized.
        """
        dice, (low, high) = self.dice, code_range(dtype)
        least, most = min(real.min(), 0), max(real.max(), 0)
        scale = max(most - least, 8 * unit) / (high - low) * dice.pick(1.1, 1.1, 1.5, 4, 0.6)
        value = abs(real.flat[dice.bulk.integers(real.size)])
        if dice.one_in(3) or value < scale:
            scale = unit * 2.0 ** math.ceil(math.log2(scale / unit))
        else:
            # Under two roundings a step comes early, by half a unit of the first.
            early = 2.0 ** (min(math.frexp(unit / scale)[1], 0) - 1)
            scale = value / (value // scale + dice.pick(0.5, 0.5 - early % 0.5))
        if dice.one_in(20):  # out to the limits of a multiplier's exponent
            scale = unit * dice.bulk.uniform(1, 2) * 2.0 ** dice.between(-33, 33)
        natural = min(low + math.ceil(-least / scale), high)
        zero_point = dice.zero_point(dtype) if dice.one_in(4) else natural
        return self.output(op, real.shape[1:], dtype, scale, zero_point)

    def tuned(self, make: Callable[[float], L], value: float) -> L:
        """The layer for a float32 near `value`, whose neighbour would change an output."""

        def at(bits: int) -> L:
            return make(float(np.int32(bits).view(np.float32)))

        def codes(bits: int) -> bytes:
            return self._run(at(bits)).tobytes()

        start = int(np.float32(value).view(np.int32))
        first = codes(start)
        steps = bisect_left(range(1 << 14), True, key=lambda step: codes(start + step) != first)
        return at(start + steps - self.dice.between(0, 1))

    def _run(self, layer: AnyLayer) -> Array:
        kernel = prepare(layer, self.arithmetic)
        return kernel(*(self.codes[source.name] for source in layer.inputs))

    def clamp(self, output: Tensor) -> tuple[int, int]:
        """None, a kind of ReLU or any other, unless it leaves next to nothing to see."""
        whole = low, high = code_range(output.dtype)
        bounds = self.dice.pick(*[None] * 6, (0, np.inf), (0, np.inf), (0, 6), (-1, 1), ())
        if bounds:
            low, high = output.quantize(bounds).tolist()
        elif bounds is not None:
            low, high = np.add(whole, self.dice.bulk.integers(0, 80, 2) * (1, -1)).tolist()
        return (low, high) if high - low >= 16 else whole
