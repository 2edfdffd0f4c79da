"""Inputs from arrays, files or a seed, read a few at a time so that memory stays flat."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import FirstbyteError, about
from ..model import Array, Model, Tensor, format_shape
from ..model.tensor import code_range
from . import bundled, golden, raw
from .model_file import NPY_DAMAGE


@dataclass(frozen=True)
class Inputs:
    origin: str
    """Where they came from, in words."""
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
            each = [self.read(number, number + 1) for number in numbers[start:stop]]
            return {name: np.concatenate([one[name] for one in each]) for name in each[0]}

        return Inputs(self.origin, len(numbers), read, lambda index: self.name(numbers[index]))


InputSource = Inputs | str | os.PathLike[str] | ArrayLike | Mapping[str, ArrayLike]


def open_inputs(model: Model, source: InputSource) -> Inputs:
    if isinstance(source, Inputs):
        return source
    if not isinstance(source, str | os.PathLike):
        return _from_arrays(model, source)
    path = Path(source)
    if path.is_dir():
        cases = golden.cases(path)
        if any(golden.Case(case).path(model.inputs[0]) for case in cases):
            return from_cases(model, path, cases)
        return _from_bin_files(_only_input(model), path)
    with about(path):
        size = path.stat().st_size
    if path.suffix.lower() == ".npy":
        return _from_npy(_only_input(model), path)
    if path.suffix.lower() == ".bin":
        return _from_bin(_only_input(model), path, size)
    raise FirstbyteError(
        f"{path}: inputs are read from a .npy or .bin file, a folder of .bin files, "
        "or a golden folder."
    )


def from_bundle(model: Model) -> Inputs | None:
    """The images that come with a demo model."""
    if model.name in bundled.INPUTS and len(model.inputs) == 1:
        images = np.load(bundled.INPUTS[model.name])
        if (images.shape[1:], images.dtype) == (model.inputs[0].shape, model.inputs[0].dtype):
            return _from_arrays(model, images, "the bundled test images")
    return None


def from_seed(model: Model, count: int, seed: int) -> Inputs:
    """Uniform codes. Each input has its own stream, so it is the same in any batch."""

    def draw(slot: int, index: int) -> Array:
        tensor, random = model.inputs[slot], np.random.default_rng([seed, slot, index])
        low, high = code_range(tensor.dtype)
        return random.integers(low, high + 1, tensor.shape).astype(tensor.dtype)

    def read(start: int, stop: int) -> dict[str, Array]:
        return {
            tensor.name: np.stack([draw(slot, index) for index in range(start, stop)])
            for slot, tensor in enumerate(model.inputs)
        }

    return Inputs(f"random codes, seed {seed}", count, read, "random_{:03}".format)


def from_cases(model: Model, folder: Path, cases: Sequence[Path]) -> Inputs:
    """The inputs that these cases of a golden or dump folder hold."""

    def read_one(case: Path, tensor: Tensor) -> Array:
        codes = golden.Case(case).read(tensor)
        if codes is None:
            raise FirstbyteError(f"{case} holds no {tensor.name}.bin.")
        return codes

    def read(start: int, stop: int) -> dict[str, Array]:
        return {t.name: np.stack([read_one(c, t) for c in cases[start:stop]]) for t in model.inputs}

    return Inputs(str(folder), len(cases), read, lambda index: cases[index].name)


def _from_arrays(
    model: Model, arrays: ArrayLike | Mapping[str, ArrayLike], origin: str = "the given array"
) -> Inputs:
    named = arrays if isinstance(arrays, Mapping) else {_only_input(model).name: arrays}
    names = [tensor.name for tensor in model.inputs]
    if set(named) != set(names):
        raise FirstbyteError(f"The model's inputs are {names}, but {list(named)} were given.")
    with about("inputs", ValueError):
        batches = {t.name: _codes(_batch(np.asarray(named[t.name]), t), t) for t in model.inputs}
    counts = {len(batch) for batch in batches.values()}
    if len(counts) > 1:
        raise FirstbyteError(f"The inputs' batches differ in length: {sorted(counts)}.")
    return Inputs(origin, counts.pop(), lambda i, j: {n: b[i:j] for n, b in batches.items()})


def _from_npy(tensor: Tensor, path: Path) -> Inputs:
    def mapped() -> Array:
        try:
            return _batch(np.lib.format.open_memmap(path, "r"), tensor)
        except NPY_DAMAGE as error:
            raise FirstbyteError(f"not a whole .npy file of numbers ({error}).") from None

    def read(start: int, stop: int) -> dict[str, Array]:
        with about(path):  # mapped afresh, so that pages already read are let go
            return {tensor.name: _codes(mapped()[start:stop], tensor)}

    with about(path):
        count = len(mapped())
    return Inputs(str(path), count, read)


def _from_bin(tensor: Tensor, path: Path, size: int) -> Inputs:
    count, rest = divmod(size, tensor.nbytes)
    if rest:
        raise FirstbyteError(
            f"{path} holds {size:,} bytes, which is no whole number of inputs of "
            f"{tensor.nbytes:,} ({format_shape(tensor.shape)} {tensor.dtype})."
        )

    def read(start: int, stop: int) -> dict[str, Array]:
        return {tensor.name: raw.read_many(path, tensor, start, stop)}

    if count == 1:
        return Inputs(str(path), count, read, lambda _: path.stem)
    return Inputs(str(path), count, read)


def _from_bin_files(tensor: Tensor, folder: Path) -> Inputs:
    files = [path for path in raw.listing(folder) if path.suffix.lower() == ".bin"]

    def read(start: int, stop: int) -> dict[str, Array]:
        return {tensor.name: np.stack([raw.read(file, tensor) for file in files[start:stop]])}

    return Inputs(str(folder), len(files), read, lambda index: files[index].stem)


def _only_input(model: Model) -> Tensor:
    if len(model.inputs) > 1:
        raise FirstbyteError(
            f"{model.name} has several inputs. Give a golden folder or, in Python, "
            "a dictionary of arrays by name."
        )
    return model.inputs[0]


def _batch(array: Array, tensor: Tensor) -> Array:
    """Put the batch axis first. Axes of length 1 may be left out, and an input may be flat."""
    forms = [n for n in tensor.shape if n != 1], [tensor.size]
    for batch in array, array[None]:
        if batch.ndim and [n for n in batch.shape[1:] if n != 1] in forms:
            return batch
    raise FirstbyteError(
        f"the array is {format_shape(array.shape)}, but {tensor.name} takes "
        f"N×{format_shape(tensor.shape)}, channels last."
    )


def _codes(batch: Array, tensor: Tensor) -> Array:
    low, high = code_range(tensor.dtype)
    if batch.dtype.kind != "i":
        raise FirstbyteError(
            f"the array is {batch.dtype}, but {tensor.name} takes {tensor.dtype} codes. "
            "Turn real values (such as pixels / 255) into codes with model.inputs[0].quantize(x)."
        )
    if batch.size and not low <= batch.min() <= batch.max() <= high:
        raise FirstbyteError(
            f"the values run from {batch.min()} to {batch.max()}, but {tensor.name} takes "
            f"{tensor.dtype} codes, {low} to {high}."
        )
    return np.array(batch, tensor.dtype, order="C").reshape(len(batch), *tensor.shape)
