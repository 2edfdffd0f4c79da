"""Memory images as text: Verilog's $readmemh and $readmemb, and Xilinx's .coe."""

import re
from pathlib import Path

import numpy as np

from ...errors import FirstbyteError
from ...model import Array
from . import decimal
from .contents import Contents, Memory
from .tokens import COMMENT, Tokens, X, evaluate, read_text, without

_PLAIN_XXD = re.compile(rb"(?:[0-9a-f]{60}\n)++(?:[0-9a-f]{2}){0,30}\s*")
"""`xxd -p` prints bytes in order, 30 to a line."""


def read_hex(path: Path) -> Memory:
    text = read_text(path)
    if re.match(rb"\s*:[0-9A-Fa-f]{10}", text):
        raise FirstbyteError(
            "it is Intel HEX, not $readmemh. Convert it: objcopy -I ihex -O binary IN.hex OUT.bin"
        )
    if _PLAIN_XXD.fullmatch(text):
        return Memory.of_bytes(bytes.fromhex(text.decode()))
    return _parse(text, 16)


def seems_binary(memory: Contents) -> bool:
    """Whether words that were read as hex are long, and varied, with no digit above 1."""
    return (
        isinstance(memory, Memory)
        and memory.bits >= 32
        and not (memory.cells & 0xEE).any()
        and bool((memory.cells > 1).any())
    )


def read_binary(path: Path) -> Memory:
    return _parse(read_text(path), 2)


def read_coe(path: Path) -> Contents:
    text = re.sub(rb";[^\n]*", b";", read_text(path))  # a comment runs from ; to the line's end
    radix = re.search(rb"radix\s*=\s*(2|10|16)\b", text, re.I)
    vector = re.search(rb"(?:_vector|coefdata)\s*=", text, re.I)
    if not radix or not vector:
        raise FirstbyteError(
            "a .coe needs memory_initialization_radix (2, 10 or 16) and "
            "memory_initialization_vector."
        )
    body = text[vector.end() :].replace(b",", b" ").replace(b";", b" ")
    line = 1 + text.count(b"\n", 0, vector.end())
    return decimal.parse(body, line) if radix[1] == b"10" else _parse(body, int(radix[1]), line)


def _parse(text: bytes, radix: int, first_line: int = 1) -> Memory:
    text = without(COMMENT + rb"|#[^\n]*", text).translate(bytes.maketrans(b",", b" "), b"_")
    tokens = Tokens(text, first_line)
    is_address = tokens.holds(b"@")
    if is_address.all():
        raise FirstbyteError("it holds no values.")
    # Among words of two digits, 0x is a byte that is half unknown.
    prefixed = tokens.holds(b"0") & tokens.holds(b"x", 1) & (tokens.lengths > 2)
    prefix = 2 if (prefixed | is_address).all() else 0
    digits = tokens.digits(np.where(is_address, 0, tokens.lengths - prefix))
    tokens.refuse(((digits >= radix) & (digits != X)).any(0), f"is no word in base {radix}")

    addresses, rows = None, np.flatnonzero(~is_address)
    if is_address.any():
        addresses, rows = _place(tokens, is_address, rows)
    digits, bits = digits[:, rows], radix.bit_length() - 1
    per_byte = 8 // bits
    grouped = np.pad(digits, [(0, -len(digits) % per_byte), (0, 0)]).T
    grouped = grouped.reshape(len(rows), -1, per_byte)
    cells, unknown = np.zeros((2, *grouped.shape[:2]), np.uint8)
    for place in range(per_byte):
        cells |= grouped[..., place] % X << place * bits
        unknown |= grouped[..., place] // X * (radix - 1) << place * bits
    return Memory(cells, len(digits) * bits, False, unknown if unknown.any() else None, addresses)


def _place(tokens: Tokens, is_address: Array, rows: Array) -> tuple[Array, Array]:
    """The addresses in use, rising, and the token that was last written to each."""
    lengths = np.where(is_address, tokens.lengths - 1, 0)
    tokens.refuse(is_address & ((lengths < 1) | (lengths > 16)), "is no address")
    digits = tokens.digits(lengths)
    tokens.refuse(
        np.any(digits >= X, axis=0) | (evaluate(digits[12:], 16) > 0), "is no address below 2⁴⁸"
    )
    marks = np.flatnonzero(is_address)
    shifts = np.append(0, evaluate(digits[:, marks], 16) - marks - 1)
    written = rows + shifts[np.searchsorted(marks, rows)]
    addresses, last = np.unique(written[::-1], return_index=True)
    return addresses, rows[::-1][last]


def format_hex(codes: Array) -> str:
    """One value a line, in two's complement."""
    return codes.astype(codes.dtype.newbyteorder(">")).tobytes().hex("\n", codes.itemsize) + "\n"
