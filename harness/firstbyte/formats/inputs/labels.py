"""The right class of each input."""

import math
import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ...errors import FirstbyteError, about
from ...model import Array
from .source import Inputs
from .stacks import holds_stacks, open_stacks, pick, split_member

LabelSource = str | os.PathLike[str] | ArrayLike

_CLASS = re.compile(r"[-+]?[0-9]{1,9}(\.[0-9]*)?([eE][-+]?[0-9]{1,2})?")
"""numpy.savetxt writes whole numbers as floats."""


def read_labels(source: LabelSource, inputs: Inputs, classes: int) -> Array:
    origin, labels = "the labels", source
    if isinstance(source, str | os.PathLike):
        origin, (path, member) = os.fspath(source), split_member(source)
        labels = (
            _array(path, member, inputs, classes) if holds_stacks(path) else _text(path, inputs)
        )
    with about(origin, ValueError, TypeError):
        values = np.asarray(labels, np.float64)
        if classes > 1 and values.shape == (inputs.count, classes):  # one-hot
            values = values.argmax(axis=1)
        if values.size != inputs.count:
            raise FirstbyteError(f"there are {values.size:,} labels for {inputs.count:,} inputs.")
        if (wrong := values[~np.isin(values, np.arange(classes))]).size:
            raise FirstbyteError(f"{wrong[0]:g} is no class of the model's, 0 to {classes - 1}.")
    return values.ravel().astype(np.int32)


def _array(path: Path, member: str | None, inputs: Inputs, classes: int) -> Array:
    forms = [(inputs.count, *rest) for rest in [(), (1,), (classes,)]]
    stack = pick(path, open_stacks(path), member, lambda each: each.shape in forms)
    with about(path):
        return stack.values(0, math.prod(stack.shape)).reshape(stack.shape)


def _text(path: Path, inputs: Inputs) -> list[float]:
    """Classes in the inputs' order, or a line for each input with its name and its class."""
    with about(path, UnicodeError):
        lines = [line.partition("#")[0] for line in path.read_text("utf-8-sig").splitlines()]
        rows = [row for line in lines if (row := re.findall(r"[^\s,;|\"']+", line))]
        if not any(_CLASS.fullmatch(row[-1]) for row in rows):  # then the class comes first
            rows = [[*row[1:], row[0]] for row in rows]
        while rows and not _CLASS.fullmatch(rows[0][-1]):  # titles
            del rows[0]
        if not rows:
            raise FirstbyteError("no line starts or ends with a class's number.")
        for row in rows:
            if not _CLASS.fullmatch(row[-1]):
                raise FirstbyteError(f"{' '.join(row)[:60]!r} does not end in a class's number.")

        names = [inputs.name(number) for number in range(inputs.count)]
        by_name: dict[str, set[float]] = {}
        for *words, label in rows:
            name = "_".join(re.split(r"[/\\]", " ".join(words))).lower()
            for form in name, name.rpartition(".")[0]:
                by_name.setdefault(form, set()).add(float(label))
        found = [by_name.get(name.lower(), set()) for name in names]
        if not any(found) and all(_CLASS.fullmatch(word) for row in rows for word in row):
            indexed = [row[:-1] for row in rows] == [[str(n)] for n in range(len(names))]
            return [float(word) for row in rows for word in row[indexed:]]
        for name, labels in zip(names, found, strict=True):
            if len(labels) != 1:
                raise FirstbyteError(f"it has {len(labels) or 'no'} labels for {name}.")
        return [label for (label,) in found]
