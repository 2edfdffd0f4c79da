"""Files of codes, in each format that boards, simulators and scripts write.

A module for each format turns a file into `Contents`, and `decode` finds a tensor in those.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...errors import FirstbyteError, about
from ...model import Array, Tensor
from . import c_array, decimal, npy, readmem
from .contents import Contents, Memory, read_file
from .decode import decode, require_codes
from .encoding import PLAIN, Encoding, Format

_READERS: dict[Format, Callable[[Path], Contents]] = {
    "bin": lambda path: Memory.of_bytes(read_file(path)),
    "npy": npy.read,
    "hex": readmem.read_hex,
    "memb": readmem.read_binary,
    "coe": readmem.read_coe,
    "c": c_array.read,
    "text": decimal.read,
}
SUFFIXES: dict[str, Format] = {
    **dict.fromkeys([".bin", ".raw"], "bin"),
    ".npy": "npy",
    **dict.fromkeys([".hex", ".mem", ".memh", ".vmem"], "hex"),
    ".memb": "memb",
    ".coe": "coe",
    **dict.fromkeys(c_array.SUFFIXES, "c"),
    **dict.fromkeys([".txt", ".csv", ".tsv", ".dat"], "text"),
}
WRITTEN = ("bin", "npy", "hex", "h", "txt")

__all__ = [
    "PLAIN",
    "SUFFIXES",
    "WRITTEN",
    "Contents",
    "Encoding",
    "Format",
    "Memory",
    "decode",
    "load",
    "read",
    "read_all",
    "write",
]


def load(path: Path, format: Format | None = None) -> Contents:
    """What a file holds. Its suffix tells its format, unless that is given."""
    with about(path):
        if (told := format or SUFFIXES.get(path.suffix.lower())) is None:
            raise FirstbyteError(f"its format is unknown. Known are: {', '.join(SUFFIXES)}.")
        contents = _READERS[told](path)
        if not format and path.suffix.lower() == ".mem" and readmem.seems_binary(contents):
            raise FirstbyteError(
                "its digits are all 0 or 1. Name it .memb if it is binary, or .memh if it is hex."
            )
        return contents


def read(path: Path, tensor: Tensor) -> Array:
    """An input, from a file that holds it once."""
    return _input(load(path), tensor, path)


def read_all(path: Path, tensor: Tensor) -> Array:
    """The inputs that a file holds back to back, batch first."""
    contents = load(path)
    if isinstance(contents, Memory):
        count = len(contents) * contents.word // tensor.nbytes
    else:
        count = contents.size // tensor.size
    shape = (count, *tensor.shape) if count > 1 else tensor.shape
    batch = Tensor(tensor.name, shape, tensor.dtype, tensor.scale, tensor.zero_point)
    return _input(contents, batch, path).reshape(-1, *tensor.shape)


def _input(contents: Contents, tensor: Tensor, path: Path) -> Array:
    codes = decode(contents, tensor, str(path))
    if not isinstance(contents, Memory) and contents.size == tensor.size:
        # Numbers from 0 to 255 may be pixels, which a dump's reading would wrap without a word.
        require_codes(contents.ravel(), tensor, str(path))
    return codes


def write(path: Path, codes: Array, symbol: str) -> None:
    """Write in one of the `WRITTEN` formats, by suffix. `symbol` names a C array."""
    codes = codes.astype(codes.dtype.newbyteorder("<"), copy=False)
    match path.suffix:
        case ".bin":
            path.write_bytes(codes.tobytes())
        case ".npy":
            np.save(path, codes)
        case ".hex":
            path.write_text(readmem.format_hex(codes))
        case ".h":
            path.write_text(c_array.format_header(codes, symbol))
        case _:
            path.write_text(decimal.format_rows(codes, 1, "\n"))
