"""A dump map: in which file each tensor lies, and how."""

import glob
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import FirstbyteError, unknown
from .. import folders
from ..codes import Encoding

_FIELD = re.compile(r"\{(\w*)(?::(0[1-9])d?)?\}")
_FIELDS = ("case", "layer", "tensor", "channel")


class Place(Encoding, frozen=True, kw_only=True):
    file: str | None = None
    """A pattern, with any of {case}, {layer}, {tensor} and {channel}, as in {channel:02}."""

    def __post_init__(self) -> None:
        for name in self.fields.difference(_FIELDS):
            raise unknown("field", name, _FIELDS)
        if self.file is not None and Path(self.file).is_absolute():
            raise FirstbyteError(f"the file {self.file!r} must be relative to the dump.")

    @property
    def fields(self) -> set[str]:
        return {found[1] for found in _FIELD.finditer(self.file or "")}

    @property
    def encoding(self) -> Encoding:
        return Encoding(**{key: getattr(self, key) for key in Encoding.__struct_fields__})

    def path(self, values: Mapping[str, object]) -> str:
        """Fill in the fields that are given."""

        def fill(found: re.Match[str]) -> str:
            name = found[1]
            return str(values[name]).zfill(int(found[2] or 0)) if name in values else f"{{{name}}}"

        return _FIELD.sub(fill, self.file or "")


@dataclass(frozen=True)
class DumpMap:
    default: Place = field(default_factory=Place)
    places: Mapping[str, Place] = field(default_factory=dict)
    """By the name of a layer or input. Each adds to the default."""

    @classmethod
    def of(cls, tables: Mapping[str, Place]) -> "DumpMap":
        """From firstbyte.toml, where "*" is the default."""
        return cls(tables.get("*", Place()), {k: v for k, v in tables.items() if k != "*"})


def case_names(folder: Path, patterns: Iterable[str]) -> list[str]:
    """What {case} stands for in the files that these patterns match."""
    names: set[str] = set()
    for pattern in patterns:
        before, *after = pattern.removeprefix("./").split("{case}")
        if after and after[0].startswith("/"):  # a case's folder counts even if it is empty
            after = ["/"]
        shape = re.escape(before) + "([^/]+)" + r"(?:\1)".join(map(re.escape, after))
        wild = "*".join(map(glob.escape, [before, *after]))
        for path in glob.iglob(wild, root_dir=folder):  # noqa: PTH207 (it skips hidden files)
            if found := re.fullmatch(shape, path):
                names.add(found[1])
    return sorted(names, key=folders.natural)
