"""What a run reads its inputs from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import FirstbyteError
from ...model import Array, Model
from ...model.tensor import code_range


@dataclass(frozen=True)
class Inputs:
    origin: str
    """Where they came from and how they became codes, in words."""
    count: int
    read: Callable[[int, int], dict[str, Array]]
    """From start to stop: a batch for each of the model's input tensors."""
    name: Callable[[int], str] = "img_{:03}".format

    def __post_init__(self) -> None:
        if self.count < 1:
            raise FirstbyteError(f"There are no inputs in {self.origin}.")

    def subset(self, numbers: Sequence[int]) -> "Inputs":
        """Some of them, under the same names."""

        def read(start: int, stop: int) -> dict[str, Array]:
            if isinstance(numbers, range) and numbers.step == 1:
                return self.read(numbers[start], numbers[stop - 1] + 1)
            each = [self.read(number, number + 1) for number in numbers[start:stop]]
            return {name: np.concatenate([one[name] for one in each]) for name in each[0]}

        return Inputs(self.origin, len(numbers), read, lambda index: self.name(numbers[index]))


def from_seed(model: Model, count: int, seed: int) -> Inputs:
    """Uniform codes. Each input has its own stream, so it is the same in any batch."""

    def draw(slot: int, index: int) -> Array:
        tensor, random = model.inputs[slot], np.random.default_rng([seed, slot, index])
        low, high = code_range(tensor.dtype)
        if model.input_reach and index % 4 != 3:
            low = max(low, tensor.zero_point - model.input_reach)
            high = min(high, tensor.zero_point + model.input_reach)
        return random.integers(low, high + 1, tensor.shape).astype(tensor.dtype)

    def read(start: int, stop: int) -> dict[str, Array]:
        return {
            tensor.name: np.stack([draw(slot, index) for index in range(start, stop)])
            for slot, tensor in enumerate(model.inputs)
        }

    return Inputs(f"random codes, seed {seed}", count, read, "random_{:03}".format)
