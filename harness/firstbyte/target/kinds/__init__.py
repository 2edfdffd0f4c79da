"""The targets that a firstbyte.toml defines: a module for each `kind`, holding its `Settings`."""

import os
import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Annotated

import msgspec

from ...errors import FirstbyteError, about, unknown
from ..protocol import Target

_PathText = Annotated[str, msgspec.Meta(pattern=r"^[^\0]*$")]


class Kind(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The keys of [targets.NAME] that every kind has. A `Path` starts at the file's folder."""

    kind: str
    description: str | None = None
    builds_on: str | None = None
    suspect: str | None = None
    layers: list[str] | None = None
    operators: list[str] | None = None
    arithmetics: list[str] | None = None

    def target(self, folder: Path) -> Target:
        """Quick, since every listing calls it. Building waits for `Target.build`."""
        raise NotImplementedError


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def configured(name: str, table: dict[str, object], config: Path) -> Target:
    def path(_: type, text: object) -> Path:
        return config.parent / os.path.expanduser(msgspec.convert(text, _PathText))  # noqa: PTH111

    with about(f"{config}: [targets.{name}]", ValueError):
        if "kind" not in table:
            raise FirstbyteError(f"it needs a `kind`. Choose from: {', '.join(names())}.")
        if (kind := str(table["kind"]).lower()) not in names():
            raise unknown("kind", table["kind"], names())
        schema = import_module(f"{__name__}.{kind}").Settings
        settings: Kind = msgspec.convert(table, schema, dec_hook=path)
        target = settings.target(config.parent)
    target.name = name
    for key in set(Kind.__struct_fields__) - {"kind"}:
        if (value := getattr(settings, key)) is not None:
            setattr(target, key, value)
    return target
