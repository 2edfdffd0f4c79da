"""Raw .bin files: codes in row-major order, little-endian, with no header."""

import re
from pathlib import Path

import numpy as np

from ..errors import about
from ..model import Array, Tensor

_HIDDEN = (".", "__MACOSX")


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts img_2 before img_10."""
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def listing(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, hidden files aside."""
    with about(folder):
        shown = [path for path in folder.iterdir() if not path.name.startswith(_HIDDEN)]
    return sorted(shown, key=lambda path: natural(path.name))


def read_many(path: Path, tensor: Tensor, start: int, stop: int) -> Array:
    """Read some of the tensors that a file holds back to back."""
    stored = np.dtype(tensor.dtype).newbyteorder("<")
    with about(path, ValueError):
        codes = np.fromfile(path, stored, (stop - start) * tensor.size, "", start * tensor.nbytes)
        return codes.astype(tensor.dtype, copy=False).reshape(stop - start, *tensor.shape)
