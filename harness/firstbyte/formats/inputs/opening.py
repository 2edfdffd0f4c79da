"""Telling the kinds of input apart, and opening each."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...errors import FirstbyteError, about
from ...model import Array, Model, Tensor, format_shape
from .. import bundled, codes, folders, golden
from . import images
from .arrays import choose, converted, from_arrays, from_memory, one_array, only_input
from .preprocess import Preprocessing
from .source import Inputs
from .stacks import holds_stacks, split_member

Data = str | os.PathLike[str] | ArrayLike | Mapping[str, ArrayLike]


@dataclass(frozen=True)
class Preprocessed(Preprocessing):
    """Pixels or real values, with how they become the model's input."""

    data: Data


InputSource = Data | Preprocessed | Inputs


def preprocessed(data: Data | None, **steps: Any) -> Preprocessed | None:
    """For options that may all be absent."""
    if data is None and any(step is not None for step in steps.values()):
        raise FirstbyteError("--mean, --std and --resize apply to --inputs, which was not given.")
    return None if data is None else Preprocessed(data, **steps)


def open_inputs(model: Model, source: InputSource) -> Inputs:
    if isinstance(source, Inputs):
        return source
    steps = source if isinstance(source, Preprocessed) else Preprocessed(source)
    if not isinstance(steps.data, str | os.PathLike):
        return from_memory(model, steps.data, steps, "the given array")

    path, member = split_member(steps.data)
    with about(path):
        path.stat()
    if holds_stacks(path) and not path.is_dir():
        return from_arrays(model, choose(model, path, member), steps, os.fspath(steps.data))
    if path.is_dir():
        cases = golden.cases(path)
        if any(golden.Case(case).path(model.inputs[0]) for case in cases):
            return _as_codes(from_cases(model, path, cases), steps)
    files, tensor = _files(path), only_input(model)
    pictures = [file for file in files if file.suffix.lower() in images.SUFFIXES]
    binaries = [file for file in files if file.suffix.lower() == ".bin"]
    if binaries:
        inputs = _as_codes(_from_bin(tensor, path, binaries), steps)
        return replace(inputs, origin=f"{inputs.origin}; bytes read as {tensor.dtype} codes")
    if pictures:
        return _from_files(
            path, pictures, lambda f: images.read(f, tensor, steps.resize), tensor, steps
        )
    if arrays := [file for file in files if file.suffix.lower() == ".npy"]:
        return _from_files(path, arrays, lambda file: one_array(file, tensor), tensor, steps)
    if texts := [file for file in files if file.suffix.lower() in codes.SUFFIXES]:
        if path.is_dir() or len(several := codes.read_all(path, tensor)) == 1:
            return _as_codes(_from_codes(path, texts, tensor), steps)
        return _as_codes(from_memory(model, several, Preprocessing(), str(path)), steps)
    raise FirstbyteError(
        f"{path}: inputs are read from .npy, .npz, .bin, IDX, image or text files, a folder "
        "of them, or a golden folder."
    )


def from_bundle(model: Model) -> Inputs | None:
    """The images that come with a demo model."""
    if model.name in bundled.INPUTS and len(model.inputs) == 1:
        held = np.load(bundled.INPUTS[model.name])
        if (held.shape[1:], held.dtype) == (model.inputs[0].shape, model.inputs[0].dtype):
            return from_memory(model, held, Preprocessing(), "the bundled test images")
    return None


def from_cases(model: Model, folder: Path, cases: Sequence[Path]) -> Inputs:
    """The inputs that these cases of a golden or dump folder hold."""

    def read_one(case: Path, tensor: Tensor) -> Array:
        if (held := golden.Case(case).read(tensor)) is None:
            raise FirstbyteError(f"{case} holds no {tensor.name}.bin.")
        return held

    def read(start: int, stop: int) -> dict[str, Array]:
        return {t.name: np.stack([read_one(c, t) for c in cases[start:stop]]) for t in model.inputs}

    return Inputs(str(folder), len(cases), read, lambda index: cases[index].name)


def _as_codes(inputs: Inputs, steps: Preprocessing) -> Inputs:
    if (steps.mean, steps.std, steps.resize) != (None, None, None):
        raise FirstbyteError(
            f"{inputs.origin} holds codes, which take no --mean, --std or --resize."
        )
    return inputs


def _files(path: Path) -> list[Path]:
    """A folder's own files or, if it has a folder for each class, theirs."""
    if not path.is_dir():
        return [path]
    entries = folders.listing(path)
    classes = [entry for entry in entries if entry.is_dir()]
    nested = [
        file
        for folder in classes
        for file in folders.listing(folder)
        if file.suffix.lower() in images.SUFFIXES
    ]
    return [entry for entry in entries if not entry.is_dir()] + nested


def _namer(path: Path, files: Sequence[Path]) -> Callable[[int], str]:
    root = path if path.is_dir() else path.parent
    names = ["_".join(file.relative_to(root).with_suffix("").parts) for file in files]
    if len({name.lower() for name in names}) < len(names):
        names = [f"{name}_{number}" for number, name in enumerate(names)]
    return names.__getitem__


def _from_bin(tensor: Tensor, path: Path, files: Sequence[Path]) -> Inputs:
    size = files[0].stat().st_size
    if path.is_dir() or size == tensor.nbytes:
        return _from_codes(path, files, tensor)
    count, rest = divmod(size, tensor.nbytes)
    if rest:
        raise FirstbyteError(
            f"{path} holds {size:,} bytes, which is no whole number of inputs of "
            f"{tensor.nbytes:,} ({format_shape(tensor.shape)} {tensor.dtype})."
        )
    with about(path):
        if count % 4 == 0 < count and _seem_floats(np.fromfile(path, np.uint8, 4 * tensor.nbytes)):
            raise FirstbyteError("it seems to hold float32, not codes. Give floats as a .npy file.")

    def read(start: int, stop: int) -> dict[str, Array]:
        stored = np.dtype(tensor.dtype).newbyteorder("<")
        with about(path, ValueError):
            flat = np.fromfile(
                path, stored, (stop - start) * tensor.size, "", start * tensor.nbytes
            )
            return {tensor.name: flat.astype(tensor.dtype).reshape(stop - start, *tensor.shape)}

    return Inputs(str(path), count, read)


def _seem_floats(data: Array) -> bool:
    """Whether every fourth byte, and it alone, is the exponent of a float of everyday size."""
    words = data.reshape(-1, 4)
    exponents = words[words.any(axis=1)] & 0x7F
    everyday = ((exponents >= 0x30) & (exponents < 0x48)).all(axis=0)
    return len(exponents) >= 32 and everyday.tolist() == [False, False, False, True]


def _from_codes(path: Path, files: Sequence[Path], tensor: Tensor) -> Inputs:
    return _from_files(path, files, lambda file: codes.read(file, tensor), tensor, Preprocessing())


def _from_files(
    path: Path,
    files: Sequence[Path],
    read_one: Callable[[Path], Array],
    tensor: Tensor,
    steps: Preprocessing,
) -> Inputs:
    first = read_one(files[0])

    def rows(start: int, stop: int) -> Array:
        arrays = [read_one(file) for file in files[start:stop]]
        for file, array in zip(files[start:stop], arrays, strict=True):
            if array.dtype != first.dtype:
                raise FirstbyteError(
                    f"{file} holds {array.dtype}, but {files[0]} holds {first.dtype}."
                )
        return np.stack(arrays)

    inputs = converted(str(path), len(files), {tensor: rows}, steps)
    return replace(inputs, name=_namer(path, files))
