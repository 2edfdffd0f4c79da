"""Inputs that are held as arrays, in memory or in a file."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ...errors import FirstbyteError, about
from ...model import Array, Model, Tensor, format_shape
from ...model.tensor import long_axes
from ..layout import stored_shape
from . import images
from .preprocess import Preprocessing
from .source import Inputs
from .stacks import Stack, open_stacks, pick

Rows = Callable[[int, int], Array]


def from_memory(
    model: Model, arrays: ArrayLike | Mapping[str, ArrayLike], steps: Preprocessing, origin: str
) -> Inputs:
    named = arrays if isinstance(arrays, Mapping) else {only_input(model).name: arrays}
    names = [tensor.name for tensor in model.inputs]
    if set(named) != set(names):
        raise FirstbyteError(f"The model's inputs are {names}, but {list(named)} were given.")
    with about(origin, ValueError):
        whole = {name: np.asarray(values, order="C") for name, values in named.items()}
        if odd := [array.dtype for array in whole.values() if array.dtype.kind not in "iuf"]:
            raise FirstbyteError(f"it holds {odd[0]}, not numbers.")
    return from_arrays(model, whole, steps, origin)


def from_arrays(
    model: Model, arrays: Mapping[str, Array | Stack], steps: Preprocessing, origin: str
) -> Inputs:
    with about(origin):
        opened = {tensor: _rows(arrays[tensor.name], tensor, steps) for tensor in model.inputs}
        counts = {count for count, _ in opened.values()}
        if len(counts) > 1:
            raise FirstbyteError(f"the inputs' batches differ in length: {sorted(counts)}.")
    sources = {tensor: about(origin)(rows) for tensor, (_, rows) in opened.items()}
    inputs = converted(origin, counts.pop(), sources, steps)
    moved = any(_channels_first(arrays[tensor.name], tensor) for tensor in model.inputs)
    return replace(inputs, origin=inputs.origin + "; channels moved last" * moved)


def choose(model: Model, path: Path, member: str | None) -> Mapping[str, Stack]:
    """The arrays of a file that are the model's inputs, by their names."""
    stacks = open_stacks(path)
    if member is None and all(tensor.name in stacks for tensor in model.inputs):
        return {tensor.name: stacks[tensor.name] for tensor in model.inputs}
    tensor = only_input(model)

    def fits(stack: Stack) -> bool:
        return _count(stack.shape, tensor) is not None or _channels_first(stack, tensor)

    return {tensor.name: pick(path, stacks, member, fits)}


def one_array(path: Path, tensor: Tensor) -> Array:
    (stack,) = open_stacks(path).values()
    with about(path):
        if _count(stack.shape, tensor) != 1:
            raise _misfit(stack.shape, tensor, "")
        return stack.values(0, tensor.size).reshape(tensor.shape)


def _rows(array: Array | Stack, tensor: Tensor, steps: Preprocessing) -> tuple[int, Rows]:
    def rows(start: int, stop: int, shape: tuple[int, ...] = tensor.shape) -> Array:
        first, last = start * math.prod(shape), stop * math.prod(shape)
        flat = array.values(first, last) if isinstance(array, Stack) else array.ravel()[first:last]
        return flat.reshape(-1, *shape)

    if (count := _count(array.shape, tensor)) is not None:
        return count, rows
    size, resize = array.shape[1:], steps.resize
    if _channels_first(array, tensor):
        return array.shape[0], lambda start, stop: np.moveaxis(rows(start, stop, size), 1, -1)
    pictures = array.dtype == np.uint8 and len(size) >= 2 and size[2:] in [(), (1,), (3,)]
    if not (pictures and resize):
        raise _misfit(array.shape, tensor, " If these are images, add --resize." * pictures)
    return array.shape[0], lambda start, stop: np.stack(
        [images.resized(pixels, tensor, resize) for pixels in rows(start, stop, size)]
    )


def _channels_first(array: Array | Stack, tensor: Tensor) -> bool:
    """Whether it is a batch as PyTorch keeps it, and can be nothing else."""
    fits = _count(array.shape, tensor) is not None
    return (
        not fits and len(tensor.shape) < 4 and array.shape[1:] == stored_shape(tensor.shape, "chw")
    )


def converted(
    origin: str, count: int, sources: Mapping[Tensor, Rows], steps: Preprocessing
) -> Inputs:
    converters, words = {}, [origin]
    if steps.resize:
        words.append(f"resized ({steps.resize}, bilinear)")
    for tensor, rows in sources.items() if count else ():
        first = rows(0, 1)
        with about(origin):
            convert, how = steps.converter(first, tensor)
        converters[tensor] = about(origin)(convert)
        words.append(how)

    def read(start: int, stop: int) -> dict[str, Array]:
        return {t.name: converters[t](rows(start, stop)) for t, rows in sources.items()}

    return Inputs("; ".join(dict.fromkeys(filter(None, words))), count, read)


def only_input(model: Model) -> Tensor:
    if len(model.inputs) > 1:
        names = ", ".join(tensor.name for tensor in model.inputs)
        raise FirstbyteError(
            f"{model.name} has several inputs. Give a golden folder, or an .npz or a dictionary "
            f"with an array for each of {names}."
        )
    return model.inputs[0]


def _count(shape: tuple[int, ...], tensor: Tensor) -> int | None:
    """How many inputs an array holds. Axes of length 1 may be left out, and inputs may be flat."""
    forms = long_axes(tensor.shape), long_axes([tensor.size])
    if shape and long_axes(shape[1:]) in forms:
        return shape[0]
    return 1 if long_axes(shape) in forms else None


def _misfit(shape: tuple[int, ...], tensor: Tensor, advice: str) -> FirstbyteError:
    return FirstbyteError(
        f"the array is {format_shape(shape)}, but {tensor.name} takes "
        f"N×{format_shape(tensor.shape)}.{advice}"
    )
