"""A saved case as C, to paste into a unit test or flash to a board."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec import Struct, structs

from ...formats.codes.c_array import format_header
from ...model import Array, Layer


def c_header(tensors: Mapping[str, Array], layer: Layer | None) -> str:
    """The tensors and, if the case is one layer, every parameter of that."""
    fields = {**tensors, "op": layer.op, **structs.asdict(layer)} if layer else tensors
    return "".join(
        text for name, value in fields.items() for text in _define(f"case_{name}", value)
    )


def _define(symbol: str, value: object) -> Iterator[str]:
    """Names are left out: they are the one thing here that a user wrote."""
    if value is None or symbol.endswith(("_name", "_names")):
        return
    if isinstance(value, np.ndarray) and value.dtype.kind != "f":
        yield format_header(np.atleast_1d(value), symbol) if value.size else ""  # C has no [0]
    elif isinstance(value, Struct):
        for name, field in structs.asdict(value).items():
            yield from _define(f"{symbol}_{name}", field)
    elif isinstance(value, tuple) and any(isinstance(each, Struct) for each in value):
        for slot, each in enumerate(value):
            yield from _define(f"{symbol[:-1]}{slot + 1 if slot else ''}", each)
    else:
        yield f"#define {symbol.upper()} {_literal(value)}\n"


def _literal(value: object) -> str:
    match value:
        case str():
            return f'"{value}"'
        case int() | np.integer():
            return str(int(value))
        case tuple() | np.ndarray():
            return f"{{{', '.join(map(_literal, value))}}}"
    return f"{value:#.9g}f"
