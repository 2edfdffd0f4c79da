"""Golden and dump folders: <case>/<tensor>.bin, and optionally <case>/class.txt."""

import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import FirstbyteError, about
from ..model import CLASS, Array, Tensor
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
    folder: Path, contents: Iterable[tuple[str, Mapping[str, Array]]], *, overwrite: bool
) -> int:
    """Write each named case, all or none, and return how many there were."""
    occupied = _check_destination(folder, overwrite)
    count = 0
    with staged(folder) as draft:
        for name, arrays in contents:
            with about(folder):
                (draft / name).mkdir(parents=True)
                for tensor, values in arrays.items():
                    if tensor == CLASS:
                        (draft / name / CLASS_FILE).write_text(f"{values}\n")
                    else:
                        raw.write(draft / name / f"{tensor}.bin", values)
            count += 1
        if occupied:
            with about(folder):
                shutil.rmtree(folder.resolve())
    return count


def _check_destination(folder: Path, overwrite: bool) -> bool:
    with about(folder):
        if not folder.exists() or not any(folder.iterdir()):
            return False
        if not overwrite:
            raise FirstbyteError("it is not empty. Choose another folder, or pass --overwrite.")
        for case in folder.iterdir():
            files = list(case.iterdir()) if case.is_dir() else []
            if not files or not all(
                file.is_file() and (file.suffix == ".bin" or file.name == CLASS_FILE)
                for file in files
            ):
                raise FirstbyteError(
                    f"{case.name} is not a case of golden files, and overwriting would delete it. "
                    "Choose another folder."
                )
    return True
