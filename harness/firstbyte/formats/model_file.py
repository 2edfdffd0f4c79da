"""firstbyte's own model file: an .npz of plain arrays, with the graph as JSON."""

import io
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import msgspec
import numpy as np

from ..errors import FirstbyteError, about
from ..model import Array, Model
from . import atomic

VERSION = 1
MAX_BYTES = 1 << 30
MAX_GRAPH_BYTES = 1 << 25

NPY_DAMAGE = (ValueError, SyntaxError, TokenError, OverflowError, MemoryError)
"""What numpy raises on a damaged array."""
DAMAGE = (*NPY_DAMAGE, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


class _Header(msgspec.Struct):
    version: int
    model: msgspec.Raw


def describe(value: object) -> tuple[Any, dict[str, Array]]:
    """A model as JSON values, with each array replaced by {"array": key}, and those arrays."""
    arrays: dict[str, Array] = {}

    def set_aside(array: Array) -> dict[str, str]:
        key = f"array_{len(arrays)}"
        arrays[key] = array
        return {"array": key}

    return msgspec.to_builtins(value, enc_hook=set_aside), arrays


def write(model: Model, path: Path) -> None:
    graph, arrays = describe(model)
    header = np.frombuffer(msgspec.json.encode({"version": VERSION, "model": graph}), np.uint8)
    np.savez_compressed(file := io.BytesIO(), allow_pickle=False, firstbyte=header, **arrays)
    atomic.write(path, file.getvalue())


def read(path: Path) -> Model:
    with about(path):
        try:
            with open_archive(path) as archive:
                return _read(archive)
        except DAMAGE as error:
            raise FirstbyteError(f"not a whole, valid model file ({error}).") from None


def open_archive(path: Path) -> zipfile.ZipFile:
    """Only as numpy writes them: Python unpacks any other method without a bound."""
    archive = zipfile.ZipFile(path)
    if {m.compress_type for m in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        archive.close()
        raise zipfile.BadZipFile("it is packed by another method than deflate")
    return archive


def _read(archive: zipfile.ZipFile) -> Model:
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    if sum(sizes.values()) > MAX_BYTES:
        raise FirstbyteError(f"it expands to more than the limit of {MAX_BYTES:,} bytes.")
    if "firstbyte.npy" not in sizes:
        raise FirstbyteError(
            "this .npz holds no firstbyte model. Make one from your arrays with "
            "firstbyte.Builder or firstbyte.Quantizer, and write it with firstbyte.save."
        )
    if sizes["firstbyte.npy"] > MAX_GRAPH_BYTES:
        raise FirstbyteError(f"its list of layers is past the limit of {MAX_GRAPH_BYTES:,} bytes.")

    def take(key: str) -> Array:
        # Each array is taken once, or a small file could claim the same one without end.
        if sizes.pop(f"{key}.npy", None) is None:
            raise FirstbyteError(f"the array {key!r} is missing, or used twice.")
        with archive.open(f"{key}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def fetch(_: type, reference: object) -> Array:
        return take(msgspec.convert(reference, dict[str, str]).get("array", ""))

    header = msgspec.json.decode(take("firstbyte").tobytes(), type=_Header)
    if header.version != VERSION:
        raise FirstbyteError(
            f"it has format version {header.version}, and this firstbyte reads {VERSION}. "
            "Upgrade firstbyte."
        )
    return msgspec.json.decode(header.model, type=Model, dec_hook=fetch)
