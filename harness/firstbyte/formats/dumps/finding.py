"""Telling the shapes that a dump comes in: folders of cases, one case, a log, an .npz, a file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...errors import FirstbyteError, about
from .. import folders, golden
from ..codes import SUFFIXES, Contents, Format, c_array, npy
from . import log
from .case import Case, Entry


@dataclass(frozen=True)
class Dump:
    cases: Sequence[Case]
    single: bool = False
    """Whether it is one case on its own, whose name need not be an input's."""
    lone: Entry | None = None
    """Its only file, if the user named just that."""
    ordered: bool = False
    """Whether a case's entries stand in the order they were written."""
    damage: str | None = None
    remark: str | None = None


def find(path: Path, holds: Callable[[Case], bool], format: Format | None = None) -> Dump:
    """`holds` says whether a case has anything of the model's."""
    with about(path):
        path.stat()
    if not path.is_dir():
        return _in_file(path, format)
    if (path / "golden").is_dir() and (path / "images").is_dir():
        path /= "golden"

    cases = [of_folder(folder, format) for folder in golden.cases(path)]
    if any(may_hold(case, holds) for case in cases):
        return Dump(cases)
    whole, files = of_folder(path, format), _files(path)
    bundles = [file for file in files if _is_bundle(file)]
    loose = [Entry.of_file(file) for file in files if file not in bundles]
    if holds(replace(whole, entries=lambda: loose)) or not (cases or bundles):
        return Dump([whole], single=True)
    if len(bundles) == 1:
        return _in_file(bundles[0], format)
    return Dump([Case(each.stem, partial(_only_case, each)) for each in bundles] or cases)


def of_folder(folder: Path, format: Format | None) -> Case:
    name = folder.resolve().name if folder.name in ("", "..") else folder.name

    def entries() -> list[Entry]:
        found: list[Entry] = []
        for file in _files(folder) if folder.is_dir() else ():
            if _is_bundle(file):
                found += _only_case(file)
            elif file.suffix.lower() != ".log":
                is_class = file.name.lower() == golden.CLASS_FILE
                found.append(Entry.of_file(file, None if is_class else format))
        image = folder.resolve().parent.parent / "images" / f"{name}.bin"
        if image.is_file():
            found.append(replace(Entry.of_file(image), outside=True))
        return found

    return Case(name, entries, folder)


def may_hold(case: Case, holds: Callable[[Case], bool]) -> bool:
    """Damage is reported later, so that it hides no other case."""
    try:
        return holds(case)
    except FirstbyteError:
        return True


def _files(folder: Path) -> list[Path]:
    known = {*SUFFIXES, ".npz", ".log"}
    return [
        path for path in folders.listing(folder) if path.suffix.lower() in known and path.is_file()
    ]


def _is_bundle(file: Path) -> bool:
    """Whether it holds several tensors, under names of their own."""
    suffix = file.suffix.lower()
    return suffix == ".npz" or (suffix in (".log", ".txt") and log.is_log(file))


def _only_case(bundle: Path) -> Sequence[Entry]:
    dump = _in_file(bundle, None)
    if dump.damage or len(dump.cases) > 1:
        raise FirstbyteError(dump.damage or f"{bundle} holds several cases, but stands for one.")
    return dump.cases[0].entries()


def _in_file(path: Path, format: Format | None) -> Dump:
    suffix = path.suffix.lower()
    if suffix == ".npz":
        with about(path):
            return _of_arrays(path, npy.read_named(path))
    if not format and (suffix not in SUFFIXES or _is_bundle(path)):
        cases, damage = log.read(path)
        return Dump(cases, ordered=True, damage=damage)
    if suffix in c_array.SUFFIXES:
        with about(path):
            if len(arrays := c_array.read_named(path)) > 1:
                return _of_arrays(path, arrays)
    lone = Entry.of_file(path, format)
    return Dump([Case(path.stem, lambda: [lone])], single=True, lone=lone)


def _of_arrays(path: Path, arrays: Mapping[str, Contents]) -> Dump:
    """Named LAYER, or CASE/LAYER."""
    cases: dict[str, list[Entry]] = {}
    for key, contents in arrays.items():
        case, _, name = key.rpartition("/")
        cases.setdefault(case, []).append(Entry.of_contents(name, f"{path} ({key})", contents))
    if not cases:
        raise FirstbyteError("it holds no arrays.")
    labelled = [Case.labelled(name or path.stem, entries) for name, entries in cases.items()]
    return Dump(labelled, single=list(cases) == [""], ordered=True)
