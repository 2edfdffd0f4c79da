"""The results of many runs, side by side under one verdict."""

import re
from collections.abc import Hashable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..errors import FirstbyteError
from .result import VERSION, Result, Verdict, worst
from .shards import identity, joined


class Cell(Struct, frozen=True):
    name: str
    result: Result | None = None
    missing: str | None = None
    """Why it has no result, or only part of one."""

    @property
    def verdict(self) -> Verdict:
        return "incomplete" if self.result is None else self.result.verdict


class Matrix(Struct, frozen=True, kw_only=True):
    """True only if every cell is there, and equal."""

    version: int = VERSION
    verdict: Verdict
    suspects: list[str]
    cells: list[Cell]

    def __bool__(self) -> bool:
        return self.verdict == "equal"

    def simplest(self) -> "Result | Matrix":
        """Of one check, just its result."""
        only, *others = self.cells
        return self if others or only.result is None else only.result


def matrix(cells: Iterable[Cell]) -> Matrix:
    """The shards of a check become one cell."""
    groups: dict[Hashable, list[Cell]] = {}
    for number, cell in enumerate(cells):
        key = identity(cell.result) if cell.result is not None and cell.result.shard else number
        groups.setdefault(key, []).append(cell)
    if not groups:
        raise FirstbyteError("There is nothing to merge.")
    whole = list(map(_whole, groups.values()))
    suspects = (name for cell in whole if cell.result is not None for name in cell.result.suspects)
    verdict = worst(cell.verdict for cell in whole)
    return Matrix(verdict=verdict, suspects=list(dict.fromkeys(suspects)), cells=whole)


def _whole(cells: Sequence[Cell]) -> Cell:
    shards: dict[tuple[int, int], tuple[str, Result]] = {}
    for cell in cells:
        if cell.result is None or cell.result.shard is None:
            return cell
        part, parts = cell.result.shard
        if (part, parts) in shards:
            twin, _ = shards[part, parts]
            raise FirstbyteError(f"{twin} and {cell.name} are both shard {part}/{parts}.")
        shards[part, parts] = cell.name, cell.result

    result = joined([shards[key][1] for key in sorted(shards)])
    name = re.sub(r"[-_ ./]*\d+([-_ ]?of[-_ ]?\d+)?$", "", cells[0].name) or result.model
    if not (absent := parts - len(shards)):
        return Cell(name, result)
    first = next(part for part in range(1, parts + 1) if (part, parts) not in shards)
    others = f", and {absent - 1:,} more" * (absent > 1)
    missing = f"shard {first}/{parts} is missing{others}"
    result = replace(
        result,
        verdict=worst([result.verdict, "incomplete"]),
        pairs=[replace(p, verdict=worst([p.verdict, "incomplete"])) for p in result.pairs],
        notes=[missing, *result.notes],
    )
    return Cell(name, result, missing)
