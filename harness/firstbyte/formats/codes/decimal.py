"""Numbers as text: one a line, CSV, or as Python prints a list."""

import re
from pathlib import Path

import numpy as np

from ...errors import FirstbyteError
from ...model import Array
from .contents import UNKNOWN, whole_numbers
from .tokens import COMMENT, Tokens, X, evaluate, read_text, without

_SEPARATORS = bytes.maketrans(b",;[]{}\"'", b" " * 8)
# A line that starts with a value, or goes on with nothing else. Those above it are titles.
_FIRST_ROW = re.compile(
    rb"(?im)^[ \t]*+(?:(?:[-+]?(?:[0-9][-+.\w]*+|nan|inf)|[xz])\s|\S++(?:[ \t]++-?\d++){2,}[ \t]*$)"
)
_PRINTED = rb"array\(|tensor\(|dtype=[\w.]+\)|\]\)"
"""What numpy and PyTorch print around the values."""
_LABEL = re.compile(
    rb"(?m)^[ \t]*+(?:\w++ ?\[)? *+([0-9]{1,9})\]?[ \t]*+[:=](?=[ \t]*+\S++[ \t]*+$)"
)
_IF_HEX = ". If the file is hex, name it .hex (if binary, .memb), or set `format` in a dump map"


def read(path: Path) -> Array:
    text = read_text(path).replace("\N{MINUS SIGN}".encode(), b"-").replace(b"\xc2\xa0", b" ")
    text = (
        _unlabelled(without(COMMENT + rb"|#[^\n]*|" + _PRINTED, text)).translate(_SEPARATORS)
        + b"\n"
    )
    start = row.start() if (row := _FIRST_ROW.search(text)) else 0
    title, body = text[:start], text[start:]
    numbers = parse(body, 1 + title.count(b"\n"), _IF_HEX)

    columns = len(body[: body.index(b"\n")].split())
    if title.strip() and 1 < columns < len(numbers) and not len(numbers) % columns:
        table = numbers.reshape(-1, columns)
        if table[0, 0] in (0, 1) and (np.diff(table[:, 0]) == 1).all():  # as in "index,value"
            return table[:, 1:].ravel()
    return numbers


def _unlabelled(text: bytes) -> bytes:
    """Without the labels of lines such as "3: -7" or "out[3] = -7", if those count up."""
    indices = [*map(int, _LABEL.findall(text))] if b":" in text or b"=" in text else []
    counts = indices[:1] in ([0], [1]) and (np.diff(indices) == 1).all()
    return _LABEL.sub(b"", text) if counts else text


def parse(text: bytes, first_line: int, advice: str = "") -> Array:
    """Decimal and 0x numbers, between white space."""
    tokens = Tokens(text, first_line)
    if b"." in text:
        try:
            return whole_numbers(np.array([*map(float, text.split())]))
        except ValueError as error:
            raise FirstbyteError(f"{str(error)[:80]}.") from None
    sign = tokens.holds(b"-+").astype(np.int8)
    zero = tokens.holds(b"0", sign)
    is_hex = zero & tokens.holds(b"xX", sign + 1)
    lengths = tokens.lengths - sign - 2 * is_hex.astype(np.int8)
    tokens.refuse((lengths < 1) | (lengths > 15), f"is no code{advice}")
    digits, radix = tokens.digits(lengths), np.where(is_hex, np.uint8(16), np.uint8(10))
    unknown = (digits == X).any(0)
    tokens.refuse(((digits >= radix) & (digits != X)).any(0), f"is no number{advice}")
    tokens.refuse(zero & ~is_hex & (lengths > 1), f"has a leading 0, so may not be decimal{advice}")
    values = evaluate(digits, radix)
    np.negative(values, out=values, where=tokens.holds(b"-"))
    values[unknown] = UNKNOWN
    return values


def format_rows(codes: Array, columns: int, end: str) -> str:
    words = [*map(str, codes.ravel().tolist())]
    return "".join(", ".join(words[i : i + columns]) + end for i in range(0, len(words), columns))
