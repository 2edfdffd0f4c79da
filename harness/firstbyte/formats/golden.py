"""Golden and dump folders: <case>/<tensor>.bin, and optionally <case>/class.txt."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import FirstbyteError, about
from ..model import CLASS, Array, Model, Tensor
from . import raw
from .atomic import scratch, staged

CLASS_FILE = f"{CLASS}.txt"


def cases(folder: Path) -> list[Path]:
    return [path for path in raw.listing(folder) if path.is_dir()]


class Case:
    """One input's folder. File names match in any letter case."""

    def __init__(self, folder: Path) -> None:
        self._files: dict[str, Path] = {}
        for path in raw.listing(folder):
            twin = self._files.setdefault(path.name.lower(), path)
            if twin != path:
                raise FirstbyteError(f"{twin} and {path} differ only in letter case. Remove one.")

    def path(self, tensor: Tensor) -> Path | None:
        return self._files.get(f"{tensor.name.lower()}.bin")

    def read(self, tensor: Tensor) -> Array | None:
        path = self.path(tensor)
        return None if path is None else raw.read(path, tensor)

    def read_class(self) -> int | None:
        path = self._files.get(CLASS_FILE)
        if path is None:
            return None
        with about(path, UnicodeError), path.open(encoding="utf-8-sig") as file:
            text = file.read(4096).strip()
            if not re.fullmatch(r"[-+]?[0-9]{1,9}", text):
                raise FirstbyteError(f"expected the class as one whole number, not {text[:40]!r}.")
        return int(text)


def write(
    folder: Path, model: Model, contents: Iterable[tuple[str, Mapping[str, Array]]], overwrite: bool
) -> None:
    """Write each named case. The folder changes only once all of them are on disk."""
    old = raw.listing(folder) if folder.exists() else None
    if old:
        with about(folder):
            _check_replaceable(old, model, overwrite)
    # A folder that exists stays in place: it may be a mount point, or the working directory.
    with staged(folder) if old is None else scratch(folder) as draft:
        for name, arrays in contents:
            with about(folder):
                _write_case(draft / name, arrays)
        if old is not None:
            with scratch(folder) as discarded, about(folder):
                for case in old:
                    case.rename(discarded / case.name)
                for case in list(draft.iterdir()):
                    case.rename(folder / case.name)


def _write_case(case: Path, arrays: Mapping[str, Array]) -> None:
    case.mkdir(parents=True)
    for name, values in arrays.items():
        if name == CLASS:
            (case / CLASS_FILE).write_text(f"{values}\n")
        else:
            raw.write(case / f"{name}.bin", values)


def _check_replaceable(cases: list[Path], model: Model, overwrite: bool) -> None:
    if not overwrite:
        raise FirstbyteError("it is not empty. Choose another folder, or pass --overwrite.")
    tensors = *model.inputs, *(layer.output for layer in model.layers)
    ours = {f"{each.name}.bin" for each in tensors} | {CLASS_FILE}
    for case in cases:
        if not case.is_dir() or not {file.name for file in case.iterdir()} <= ours:
            raise FirstbyteError(
                f"{case.name} is not a case of this model's, and overwriting would delete it. "
                "Choose another folder."
            )
