"""Reading results back from JSON, and joining them."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ..compare.matrix import Cell, Matrix, matrix
from ..compare.result import VERSION, Result, worst
from ..errors import FirstbyteError, about


def merge(paths: Iterable[str | os.PathLike[str]]) -> Result | Matrix:
    """Join the files that --json wrote. One check, whole or in shards, gives a `Result`.

    A file that is absent, empty or only an error is a missing cell.
    """
    files = list({path.resolve(): path for path in map(Path, paths)}.values())
    return matrix(cell for path in files for cell in _read(path, _name(path, files))).simplest()


def _name(path: Path, among: list[Path]) -> str:
    is_clear = sum(other.stem == path.stem for other in among) == 1
    return path.stem if is_clear else str(path).removesuffix(path.suffix)


def _read(path: Path, name: str) -> list[Cell]:
    with about(path):
        if not path.exists():
            return [Cell(name, missing=f"there is no {path}")]
        content = path.read_bytes()
        if not content.strip():
            return [Cell(name, missing=f"{path} is empty")]
        try:
            return _cells(json.loads(content), name)
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
            raise FirstbyteError(f"it is not JSON, or is cut short: {error}.") from None
        except (msgspec.ValidationError, ValueError) as error:
            raise FirstbyteError(f"it is a damaged result: {error}.") from None


def _cells(found: object, name: str) -> list[Cell]:
    if not isinstance(found, dict) or not found.keys() >= {"version", "verdict"}:
        raise FirstbyteError("it is not the --json of check, fuzz, diff, replay, merge or pytest.")
    if found["version"] != VERSION:
        raise FirstbyteError(f"it has version {found['version']!r}, and this reads {VERSION}.")
    if "error" in found:
        return [Cell(name, missing=str(found["error"]))]
    if "cells" not in found:
        return [Cell(name, _sound(msgspec.convert(found, Result)))]
    return [
        Cell(f"{name}: {c.name}", None if c.result is None else _sound(c.result), c.missing)
        for c in msgspec.convert(found, Matrix).cells
    ] or [Cell(name, missing="it has no cells")]


def _sound(result: Result) -> Result:
    """What the types cannot say, and a verdict or a page depends on."""
    names = {target.name for target in result.targets}
    if not result.pairs or any({p.a, p.b} - names or len(p.layers) < 2 for p in result.pairs):
        raise ValueError("its pairs do not fit its targets")
    for pair in result.pairs:
        first = next((each.first for each in pair.layers if each.first), None)
        if pair.first != first or bool(first) != (pair.verdict == "diverged"):
            raise ValueError(f"the verdict on {pair.a} and {pair.b} does not fit their layers")
    if result.verdict != worst([result.verdict, *(pair.verdict for pair in result.pairs)]):
        raise ValueError("its verdict does not fit its pairs")
    if result.shard and not 1 <= result.shard[0] <= result.shard[1]:
        raise ValueError("there is no shard {}/{}".format(*result.shard))
    return result
