"""A tensor's codes from what a file holds. Whatever does not fit exactly is an error."""

import numpy as np

from ...errors import FirstbyteError
from ...model import Array, Tensor
from ...model.tensor import code_range
from . import locate
from .contents import UNKNOWN, Contents, Memory
from .encoding import PLAIN, Encoding


def decode(
    contents: Contents,
    tensor: Tensor,
    where: str,
    encoding: Encoding = PLAIN,
    remark: locate.Remark = lambda _: None,
) -> Array:
    """`where` names the file in errors, and `remark` is told of whatever had to be assumed."""
    own, width = np.dtype(tensor.dtype), encoding.bits(tensor)
    if not isinstance(contents, Memory) and contents.itemsize < 8:
        packed = contents.dtype.kind == "u" and contents.ndim == 1 and contents.size != tensor.size
        contents = Memory.of_array(contents) if encoding.placed or packed else contents

    if not isinstance(contents, Memory):
        stored, bits = locate.in_numbers(contents, tensor, where, encoding, remark), width
    elif contents.plain and len(contents) == tensor.nbytes and encoding == PLAIN:
        codes = contents.cells.ravel().view(own.newbyteorder("<"))  # the usual case, made quick
        return codes.astype(own, copy=False).reshape(tensor.shape)
    else:
        stored, bits = locate.in_memory(contents, tensor, where, encoding, remark)
    if (unknown := stored == UNKNOWN).any():
        raise FirstbyteError(
            f"{where} holds x or z for {np.count_nonzero(unknown):,} of {tensor.name}'s "
            f"{tensor.size:,} values, first at {_place(unknown, tensor)}.\n"
            "The simulation never wrote them, or computed them from something undefined."
        )

    # A word that is wider than its value may carry the sign all the way up.
    values = _reread(stored, bits, signed=True) if bits > width else stored
    signed = own.kind == "i" if encoding.signed is None else encoding.signed
    values = _reread(values, width, signed)
    if encoding.width:
        low = -(2 ** (width - 1)) * signed
        _require(values, low, low + 2**width - 1, f"{width} bits", tensor, where)
    if encoding.signed is None and not encoding.add:
        values = _reread(values, 8 * own.itemsize, own.kind == "i")
        if not isinstance(contents, Memory) and not np.array_equal(values, stored):
            remark(f"numbers outside {tensor.dtype} were read as two's complement (see add)")
    values = values + (encoding.add or 0)
    require_codes(values, tensor, where)
    return values.astype(own).reshape(tensor.shape)


def require_codes(values: Array, tensor: Tensor, where: str) -> None:
    _require(values, *code_range(tensor.dtype), tensor.dtype, tensor, where)


def _reread(values: Array, bits: int, signed: bool) -> Array:
    """The same bits with or without a sign, if the values all fit with one or all without."""
    half, low, high = 1 << (bits - 1), int(values.min()), int(values.max())
    if bits > 62 or low < -half or high >= (half if low < 0 else 2 * half):
        return values
    return np.asarray((values + half * signed) % (2 * half) - half * signed)


def _require(values: Array, low: int, high: int, room: str, tensor: Tensor, where: str) -> None:
    if (wrong := (values < low) | (values > high)).any():
        raise FirstbyteError(
            f"{where} holds {values[wrong][0]} for {tensor.name} at {_place(wrong, tensor)}, "
            f"which does not fit {room}.\nWas it left unclamped, or is it stored another way?"
        )


def _place(marks: Array, tensor: Tensor) -> str:
    return f"[{', '.join(map(str, np.unravel_index(marks.argmax(), tensor.shape)))}]"
