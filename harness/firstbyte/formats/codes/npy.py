"""numpy's .npy and .npz, never with pickle."""

import io
import math
import warnings
from pathlib import Path

import numpy as np

from ...errors import FirstbyteError, about
from ...model import Array
from ..model_file import DAMAGE, open_archive
from .contents import MAX_FILE_BYTES, read_file, whole_numbers


def read(path: Path) -> Array:
    return _parse(read_file(path))


def read_named(path: Path) -> dict[str, Array]:
    """The arrays of an .npz, in the order they were saved."""
    arrays = {}
    try:
        with open_archive(path) as archive:
            members = [each for each in archive.infolist() if not each.filename.endswith("/")]
            if sum(member.file_size for member in members) > MAX_FILE_BYTES:
                raise FirstbyteError(f"it expands to more than {MAX_FILE_BYTES:,} bytes.")
            for member in members:
                name = member.filename.removesuffix(".npy")
                with about(name), archive.open(member) as file:
                    arrays[name] = _parse(file.read(member.file_size))
    except DAMAGE as error:
        raise FirstbyteError(f"not a whole .npz file ({error}).") from None
    return arrays


def _parse(data: bytes) -> Array:
    """By way of the header, since numpy.load would allocate whatever that claims."""
    file, npy = io.BytesIO(data), np.lib.format
    try:
        old = npy.read_magic(file) == (1, 0)
        with warnings.catch_warnings(action="ignore"):
            shape, fortran, dtype = (
                npy.read_array_header_1_0 if old else npy.read_array_header_2_0
            )(file)
        array = np.frombuffer(data, dtype, offset=file.tell())
        if array.size != math.prod(shape):  # arrays saved one after another would go unseen
            raise ValueError(f"{array.size:,} values for the shape {shape}")
        return whole_numbers(array.reshape(shape, order="F" if fortran else "C"))
    except (*DAMAGE, TypeError) as error:
        raise FirstbyteError(f"not a whole .npy file of numbers ({error}).") from None
