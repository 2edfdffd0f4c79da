"""Golden and dump folders: <case>/<tensor>.bin, and optionally <case>/class.txt."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import FirstbyteError, about
from ..model import CLASS, Array, Model, Tensor
from . import raw
from .atomic import staged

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
    """Write each named case, all or none."""
    with about(folder):
        occupied = folder.exists() and any(folder.iterdir())
        if occupied:
            _check_replaceable(folder, model, overwrite)
    with staged(folder) as draft:
        for name, arrays in contents:
            with about(folder):
                _write_case(draft / name, arrays)
        if occupied:
            with about(folder):  # moved beside the draft, and so deleted only once that is in place
                folder.resolve().rename(draft.with_name("old"))


def _write_case(case: Path, arrays: Mapping[str, Array]) -> None:
    case.mkdir(parents=True)
    for name, values in arrays.items():
        if name == CLASS:
            (case / CLASS_FILE).write_text(f"{values}\n")
        else:
            raw.write(case / f"{name}.bin", values)


def _check_replaceable(folder: Path, model: Model, overwrite: bool) -> None:
    if not overwrite:
        raise FirstbyteError("it is not empty. Choose another folder, or pass --overwrite.")
    for case in folder.iterdir():
        is_case = (case / f"{model.inputs[0].name}.bin").is_file() and all(
            file.is_file() and (file.suffix == ".bin" or file.name == CLASS_FILE)
            for file in case.iterdir()
        )
        if not is_case:
            raise FirstbyteError(
                f"{case.name} is not a case of golden files, and overwriting would delete it. "
                "Choose another folder."
            )
