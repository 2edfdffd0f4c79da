"""Picking a tensor's stored values, channels last, out of a list of numbers or a memory."""

import math
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from ...errors import FirstbyteError, about
from ...model import Array, Tensor, format_shape
from ..layout import same_order, stored_shape
from .contents import UNKNOWN, Memory
from .encoding import Encoding

Remark = Callable[[str], object]


def in_numbers(
    numbers: Array, tensor: Tensor, where: str, encoding: Encoding, remark: Remark
) -> Array:
    if not encoding.placed:
        if numbers.size != tensor.size:
            raise _wrong_length(where, numbers.size, "values", tensor, tensor.size)
        if not encoding.layout and not same_order(numbers.shape, tensor.shape):
            if not same_order(numbers.shape, stored_shape(tensor.shape, "chw")):
                raise FirstbyteError(
                    f"{where} is {format_shape(numbers.shape)}, but {tensor.name} is "
                    f"{format_shape(tensor.shape)}. A dump map can set its layout."
                )
            remark("arrays whose shape has the channels first were read that way")
            encoding = replace(encoding, layout="chw")
    size = math.ceil(encoding.bits(tensor) / 8)
    with about(where):
        indices, rest = np.divmod(encoding.positions(tensor, size), size)
        if rest.any():
            raise FirstbyteError(f"{tensor.name}'s offset and strides must be multiples of {size}.")
        if indices.max() >= numbers.size:
            raise FirstbyteError(
                f"it holds {numbers.size:,} values, but {tensor.name} reaches to value "
                f"{indices.max() + 1:,}.\nIs the file cut short, or the map wrong?"
            )
    return np.asarray(numbers.ravel()[indices], np.int64)


def in_memory(
    memory: Memory, tensor: Tensor, where: str, encoding: Encoding, remark: Remark
) -> tuple[Array, int]:
    """The values without a sign, and how many bits each was stored in."""
    width, big = encoding.bits(tensor), encoding.byte_order == "big"
    size = math.ceil(width / 8)
    if not encoding.placed:
        memory = _written(memory, tensor.size, size)
    words = len(memory)
    if not encoding.placed:  # then the length tells how many values a word holds
        lanes, rest = divmod(memory.bits, width)
        if words == tensor.size and not memory.plain:
            size = memory.word
        elif width % 8 and not rest and words == math.ceil(tensor.size / lanes):
            memory = _split(memory, width, big)
        elif words != math.ceil(tensor.size * size / memory.word):
            if memory.plain:
                raise _wrong_length(where, words, "bytes", tensor, tensor.size * size)
            unit = "values" if memory.word == size else f"words of {memory.bits} bits"
            raise _wrong_length(where, words, unit, tensor, tensor.size)
        start = 0 if memory.addresses is None else int(memory.addresses[0])
        encoding = replace(encoding, offset=start * memory.word)
    if (memory.word > size or len(memory) > words) and not encoding.byte_order:
        remark("words that pack several values were read from their low end (see byte_order)")
    with about(where):
        values = _fetch(memory, encoding.positions(tensor, size), size, big, tensor.name)
    return values, memory.bits if size == memory.word else 8 * size


def _written(memory: Memory, count: int, size: int) -> Memory:
    """Without the rest of a larger RAM, if a simulation never wrote it and the length is right."""
    if memory.unknown is not None and (known := np.flatnonzero(~memory.unknown.all(axis=1))).size:
        end = int(known[-1]) + 1
        if len(memory) != count and end in (count, math.ceil(count * size / memory.word)):
            return memory[:end]
    return memory


def _fetch(memory: Memory, starts: Array, size: int, big: bool, name: str) -> Array:
    if size > 8:
        raise FirstbyteError(f"its words of {memory.bits} bits are too wide to be one value each.")
    values, unknown = np.zeros(len(starts), np.int64), np.zeros(len(starts), bool)
    for byte in range(size):
        rows, lanes = np.divmod(starts + (size - 1 - byte if big else byte), memory.word)
        lanes = memory.word - 1 - lanes if big else lanes
        if memory.addresses is not None:
            found = np.searchsorted(memory.addresses, rows).clip(max=len(memory) - 1)
            if (absent := memory.addresses[found] != rows).any():
                raise FirstbyteError(f"it has no word at @{rows[absent][0]:x}, a part of {name}.")
            rows = found
        elif rows.max() >= len(memory):
            raise FirstbyteError(
                f"it holds {memory.cells.size:,} bytes, but {name} reaches to byte "
                f"{starts.max() + size:,}.\nIs the file cut short, or the map wrong?"
            )
        values |= memory.cells[rows, lanes].astype(np.int64) << 8 * byte
        if memory.unknown is not None:
            unknown |= memory.unknown[rows, lanes] > 0
    values[unknown] = UNKNOWN
    return values


def _split(memory: Memory, width: int, big: bool) -> Memory:
    """A word for each of the values that a word packs with no gaps, as two of 12 bits in 24."""
    lanes = memory.bits // width

    def split(cells: Array) -> Array:
        bits = np.unpackbits(cells, 1, memory.bits, "little").reshape(-1, lanes, width)
        return np.packbits(bits[:, :: -1 if big else 1].reshape(-1, width), 1, "little")

    unknown, addresses = memory.unknown, memory.addresses
    return Memory(
        split(memory.cells),
        width,
        unknown=None if unknown is None else split(unknown),
        addresses=None
        if addresses is None
        else np.add.outer(addresses * lanes, range(lanes)).ravel(),
    )


def _wrong_length(where: str, held: int, unit: str, tensor: Tensor, needed: int) -> FirstbyteError:
    return FirstbyteError(
        f"{where} holds {held:,} {unit}, but {tensor.name} has {needed:,} "
        f"({format_shape(tensor.shape)} {tensor.dtype}).\n"
        + (
            "Is the file cut short?"
            if held < needed
            else "Is it for another model? If not, a dump map can give the `width` of wider "
            "values, the `strides` of padded rows, or the `offset` in a larger memory."
        )
    )
