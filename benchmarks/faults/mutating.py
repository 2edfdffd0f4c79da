"""Mutants of the C and RTL arithmetic: one operator swapped, or one constant off by one."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_KERNELS = (
    "activation.c binary.c exponential.c fixed_point.h integer_scale.c neurons.c pool.c "
    "ratio.c ratio.h reduce.c requantize.c sigmoid.c softmax.c"
)
_HDL = "accelerator_pkg accumulator_lane processing_element requantizer systolic_array"
FILES = {
    "c": [*(f"kernels/{name}" for name in _KERNELS.split()), "cpu/conv.c", "cpu/depthwise.c"],
    "rtl": [f"hdl/{name}.sv" for name in _HDL.split()],
}

_PAIRS = "+ -", "* /", "+= -=", "< >", "<= >=", "== !=", "<< >>", "&& ||", "& |"
_SWAPS = {a: b for pair in map(str.split, _PAIRS) for a, b in (pair, pair[::-1])}
_SWAPS |= {">>>": ">>", "%": "/", "*=": "/="}
_TOKEN = re.compile(
    r"""/\*.*?\*/ | //[^\n]* | \#include[^\n]* | [A-Za-z_]\w*
    | (?<=\s) (?P<operator>[-+*/%<>=!&|]+) (?=\s)  # spaces mark it as binary
    | (?:\d*'[bd]? | 0x1p)?+ (?P<number>\d++) (?!')""",
    re.DOTALL | re.VERBOSE,
)


class Mutant(NamedTuple):
    file: str
    text: str
    """The whole file."""
    name: str
    """The file and the line, with the change marked as in `a «+→-» b`."""


def sample(folder: Path, target: str, seed: int) -> list[Mutant]:
    """All, shuffled by their names, so that an edit elsewhere leaves the order as it was."""
    mutants = (m for file in FILES[target] for m in _of(file, (folder / file).read_text("utf-8")))
    return sorted(mutants, key=lambda m: hashlib.sha256(f"{seed} {m.name}".encode()).digest())


def _of(file: str, text: str) -> Iterator[Mutant]:
    for token in _TOKEN.finditer(text):
        if not token.lastgroup:
            continue
        old, (start, end) = token[token.lastgroup], token.span(token.lastgroup)
        before, after = text[:start], text[end:]
        if token.lastgroup == "number":
            # A declared width is only narrowed, since a wider signal loses nothing.
            steps = [-1] if before.endswith(("logic [", "signed [")) else [-1, 1]
            changes = [str(int(old) + step) for step in steps if int(old) + step >= 0]
        else:
            assigns = old == "<=" and file.endswith(".sv")
            changes = [_SWAPS[old]] if old in _SWAPS and not assigns else []
        for new in changes:
            line = before.rpartition("\n")[2] + f"«{old}→{new}»" + after.partition("\n")[0]
            code = " ".join(re.sub(r"\s(/\*|//).*", "", line).split())
            yield Mutant(file, before + new + after, f"{Path(file).name}: {code}")
