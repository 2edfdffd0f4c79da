"""Arrays in C source, as `xxd -i` and firmware scripts write them."""

import math
import re
from pathlib import Path

import numpy as np

from ...errors import FirstbyteError, about
from ...model import Array, format_shape
from . import decimal
from .contents import Contents, Memory
from .tokens import COMMENT, read_text, without

SUFFIXES = (".h", ".hpp", ".c", ".cc", ".cpp", ".inc")

_NOISE = COMMENT + rb'|"[^"\n]*"?|#(?:\\\n|[^\n])*'
_OPENING = re.compile(rb"=\s*+\{")
_DECLARATOR = re.compile(rb"\b([A-Za-z_]\w*+)\s*+((?:\[[^][]*+\]\s*+)++)")
_TYPES = {
    **{f"{u}int{n}_t".encode(): f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32)},
    **{f"u{n}".encode(): f"uint{n}" for n in (8, 16, 32)},
    **{b"char": "int8", b"short": "int16", b"q7_t": "int8", b"q15_t": "int16"},
}
_CAST = rb"\([A-Za-z_][\w ]{0,24}\)"
_PUNCTUATION = bytes.maketrans(b",{}()uUlL", b" " * 9)


def read(path: Path) -> Contents:
    """The largest array: the others hold such things as its shape."""
    return max(read_named(path).values(), key=lambda a: len(a) if isinstance(a, Memory) else a.size)


def read_bytes(path: Path) -> bytes:
    """The file that was turned into this C array."""
    with about(path):
        contents = read(path)
        if not isinstance(contents, Memory):
            if contents.itemsize == 8 and 0 <= contents.min() <= contents.max() < 256:
                contents = contents.astype(np.uint8)
            contents = Memory.of_array(contents)
        return contents.cells.tobytes()


def read_named(path: Path) -> dict[str, Contents]:
    text = without(_NOISE, read_text(path))
    if b"=" not in text:  # only the values, for an #include between braces
        return {path.stem: _numbers(text, 1)}
    lengths = dict(
        re.findall(rb"(?i)\b(\w+)_(?:len|length)\s*+=\s*+([0-9]{1,12})", _skeleton(text))
    )
    arrays, line = {}, 1
    *statements, rest = text.split(b";")
    for statement in statements:
        opening = _OPENING.search(statement)
        head = statement[: opening.start()][-1000:] if opening else b""
        if opening and (found := _DECLARATOR.findall(head)):
            name, axes = found[-1]
            start = line + statement.count(b"\n", 0, opening.end())
            numbers = _numbers(statement[opening.end() :], start)
            with about(name.decode()):
                arrays[name.decode()] = _as_declared(numbers, head, axes, lengths.get(name))
        line += statement.count(b"\n")
    if _OPENING.search(rest):
        raise FirstbyteError("its last array never ends. Is the file cut short?")
    if not arrays:
        raise FirstbyteError("it holds no array of the form `type name[] = {1, 2, 3};`.")
    return arrays


def _skeleton(text: bytes) -> bytes:
    """Without the arrays' values, which are slow to search."""
    return re.sub(rb"=\s*+\{[^;]*+", b"", text)


def _numbers(body: bytes, line: int) -> Array:
    return decimal.parse(
        (without(_CAST, body) if b"(" in body else body).translate(_PUNCTUATION), line
    )


def _as_declared(numbers: Array, head: bytes, axes: bytes, length: bytes | None) -> Contents:
    """With the type and shape of its declaration, as far as that spells them out."""
    words = re.findall(rb"\w+", head)
    if spelled := next((word for word in words if word in _TYPES), None):
        dtype = np.dtype("u" * (b"unsigned" in words and spelled.isalpha()) + _TYPES[spelled])
        bits = 8 * dtype.itemsize
        if not -(2 ** (bits - 1)) <= numbers.min() <= numbers.max() < 2**bits:
            raise FirstbyteError(f"it holds values that do not fit its {bits} bits.")
        numbers = numbers.astype(dtype)

    shape = [int(n) for n in re.findall(rb"\[\s*+([0-9]{1,12})\s*+\]", axes)]
    if len(shape) == axes.count(b"["):
        if math.prod(shape) != numbers.size or len(shape) > 8:
            raise FirstbyteError(f"it lists {numbers.size:,} values, not {format_shape(shape)}.")
        numbers = numbers.reshape(shape)
    if length and int(length) not in (numbers.size, numbers.nbytes):
        raise FirstbyteError(
            f"it lists {numbers.size:,} values, but its length is {int(length):,}."
        )
    is_file = spelled == b"char" and b"unsigned" in words and numbers.ndim == 1  # as from xxd
    return Memory.of_bytes(numbers.tobytes()) if is_file else numbers


def identifier(name: str) -> str:
    return re.sub(r"\W|^(?=[0-9])", "_", name, flags=re.ASCII)


def format_header(codes: Array, name: str) -> str:
    symbol = identifier(name)
    rows = decimal.format_rows(codes, 16, ",\n    ").rstrip()
    return (
        f"/* {format_shape(codes.shape).replace('×', ' x ')}, channels last */\n"
        f"#ifndef HAVE_{symbol}\n#define HAVE_{symbol}\n#include <stdint.h>\n"
        f"static const {codes.dtype.name}_t {symbol}[{codes.size}] = {{\n    {rows}\n}};\n#endif\n"
    )
