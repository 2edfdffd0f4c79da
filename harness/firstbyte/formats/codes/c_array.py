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
_TYPE = re.compile(rb"\b(?:(u?)(?:int|i|s|)(8|16|32)(?:_t)?|q(7|15|31)_t)\b")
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
    if found := _TYPE.search(head):
        bits = int(found[2]) if found[2] else int(found[3]) + 1
        dtype = f"{found[1].decode()}int{bits}"
    elif found := re.search(rb"\b(char|short)\b", head):
        bits, dtype = (8, "int8") if found[1] == b"char" else (16, "int16")
        dtype = "u" * (b"unsigned" in head) + dtype
    if found:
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
    is_file = re.search(rb"unsigned\s+char", head) and numbers.ndim == 1  # as xxd writes it
    return Memory.of_bytes(numbers.tobytes()) if is_file and bits == 8 else numbers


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
