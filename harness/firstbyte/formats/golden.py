"""Golden folders: <case>/<tensor>.<format>, and optionally <case>/class.txt."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import FirstbyteError, about, unknown
from ..model import CLASS, Array, Model, Tensor
from . import codes, folders
from .atomic import rename_all, scratch, staged
from .golden_header import HEADER, Header

CLASS_FILE = f"{CLASS}.txt"


def cases(folder: Path) -> list[Path]:
    return [path for path in folders.listing(folder) if path.is_dir()]


class Case:
    """One input's folder, as a source of inputs. File names match in any letter case."""

    def __init__(self, folder: Path) -> None:
        self._files = [
            path for path in folders.listing(folder) if path.suffix.lower() in codes.SUFFIXES
        ]

    def path(self, tensor: Tensor) -> Path | None:
        return next((p for p in self._files if p.stem.lower() == tensor.name.lower()), None)

    def read(self, tensor: Tensor) -> Array | None:
        path = self.path(tensor)
        return None if path is None else codes.read(path, tensor)


def write(
    folder: Path,
    model: Model,
    contents: Iterable[tuple[str, Mapping[str, Array]]],
    overwrite: bool,
    format: str = "bin",
) -> None:
    """Write each named case. The folder changes only once all of them are on disk."""
    if format not in codes.WRITTEN:
        raise unknown("format", format, codes.WRITTEN)
    old = folders.listing(folder) if folder.exists() else None
    if old:
        with about(folder):
            _check_replaceable(old, model, overwrite)
    header = Header() if format == "h" else None
    # A folder that exists stays in place: it may be a mount point, or the working directory.
    with staged(folder) if old is None else scratch(folder) as draft:
        for name, arrays in contents:
            with about(folder):
                if name in ("", ".", "..") or Path(name).name != name or "\0" in name:
                    raise FirstbyteError(f"the input's name {name!r} cannot name a folder.")
                write_case(draft / name, arrays, format, header.add(name, arrays) if header else {})
        if header:
            with about(folder):
                (draft / HEADER).write_text(header.text(model), "utf-8")
        if old is not None:
            with scratch(folder) as discarded, about(folder):
                moves = [(case, discarded / case.name) for case in old]
                rename_all([*moves, *((case, folder / case.name) for case in draft.iterdir())])


def write_case(
    case: Path, arrays: Mapping[str, Array], format: str, symbols: Mapping[str, str]
) -> None:
    case.mkdir(parents=True)
    for name, values in arrays.items():
        if name == CLASS:
            (case / CLASS_FILE).write_text(f"{values}\n")
        else:
            codes.write(case / f"{name}.{format}", values, symbols.get(name, name))


def _check_replaceable(cases: list[Path], model: Model, overwrite: bool) -> None:
    if not overwrite:
        raise FirstbyteError("it is not empty. Choose another folder, or pass --overwrite.")
    tensors = *model.inputs, *(layer.output for layer in model.layers)
    ours = {f"{each.name}.{format}" for each in tensors for format in codes.WRITTEN} | {CLASS_FILE}
    for case in cases:
        if case.name == HEADER and Header.wrote(case):
            continue
        if not case.is_dir() or not {file.name for file in case.iterdir()} <= ours:
            raise FirstbyteError(
                f"{case.name} is not a case of this model's, and overwriting would delete it. "
                "Choose another folder."
            )
