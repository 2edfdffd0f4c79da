"""golden.h: a table of every case's C arrays, for a self-test on the board."""

import re
from collections.abc import Mapping
from pathlib import Path
from string import Template

from ..errors import FirstbyteError
from ..model import CLASS, Array, Model
from .codes.c_array import identifier

HEADER = "golden.h"
_BANNER = "/* Written by firstbyte golden. Values are channels last. */\n"
_TEXT = Template("""\
#ifndef GOLDEN_H
#define GOLDEN_H

#include <stddef.h>

$includes
#define GOLDEN_CASES $cases
#define GOLDEN_INPUTS $inputs
#define GOLDEN_TENSORS $tensors

typedef struct {
    const char *name;
    const void *data;
    size_t bytes;
} golden_tensor;

typedef struct {
    const char *name;
    long picked; /* the class, or -1 */
    golden_tensor tensors[GOLDEN_TENSORS]; /* the inputs, then the layers in order */
} golden_case;

static const golden_case golden_cases[GOLDEN_CASES] = {
$rows};

#endif
""")


class Header:
    def __init__(self) -> None:
        self._symbols: set[str] = set()
        self._includes: list[str] = []
        self._rows: list[str] = []
        self._tensors = 0

    @staticmethod
    def wrote(path: Path) -> bool:
        return path.is_file() and path.read_bytes().startswith(_BANNER.encode())

    def add(self, case: str, arrays: Mapping[str, Array]) -> dict[str, str]:
        """Take in a case, and name each of its arrays."""
        if re.search(r"""["\\]|\?\?""", case) or not case.isprintable():
            raise FirstbyteError(f"the input's name {case!r} cannot stand in an #include.")
        symbols = {name: self._symbol(case, name) for name in arrays if name != CLASS}
        self._includes += [f'#include "{case}/{name}.h"\n' for name in symbols]
        tensors = "".join(f'        {{"{n}", {s}, sizeof {s}}},\n' for n, s in symbols.items())
        self._rows.append(f'    {{"{case}", {arrays.get(CLASS, -1)}, {{\n{tensors}    }}}},\n')
        self._tensors = len(symbols)
        return symbols

    def text(self, model: Model) -> str:
        return _BANNER + _TEXT.substitute(
            includes="".join(self._includes),
            cases=len(self._rows),
            inputs=len(model.inputs),
            tensors=self._tensors,
            rows="".join(self._rows),
        )

    def _symbol(self, case: str, name: str) -> str:
        symbol = identifier(f"golden_{case}_{name}")
        while symbol in self._symbols:
            symbol += "_"
        self._symbols.add(symbol)
        return symbol
