"""Targets by name: from the `firstbyte.targets` entry points, `register` and firstbyte.toml."""

import re
from functools import cache
from importlib import metadata
from pathlib import Path

from ..errors import FirstbyteError, about, unknown, users_code
from ..formats import config
from . import kinds
from .protocol import Target

_registered: dict[str, Target] = {}


def add_target(target: Target) -> None:
    validate(target, "The target")
    if target.name in _installed():
        raise FirstbyteError(f"There is a target {target.name!r} already. Choose another name.")
    _registered[target.name] = target


def names(folder: Path = Path()) -> list[str]:
    path = config.find(folder)
    config.add_extensions(folder)
    return [*_installed(), *(config.read(path).targets if path else ())]


def find(name: str, folder: Path = Path()) -> Target:
    """The search for a firstbyte.toml starts at `folder`."""
    path = config.find(folder)
    config.add_extensions(folder)
    if path and name in (tables := config.read(path).targets):
        if name in _installed():
            raise FirstbyteError(
                f"{path}: there is a target {name!r} already. Choose another name."
            )
        configured = kinds.configured(name, tables[name], path)
        validate(configured, f"{path}: the target {name!r}")
        return configured
    if name in _registered:
        return _registered[name]
    if name not in _entry_points():
        raise unknown("target", name, names(folder))
    entry = _entry_points()[name]
    plugin = f"The plugin {name} = {entry.value}"
    with about(f"{plugin} did not load"), users_code():
        target: Target = entry.load()()
    validate(target, plugin)
    if target.name != name:
        raise FirstbyteError(f"{plugin} calls itself {target.name!r}. Make the two names agree.")
    return target


def validate(target: object, subject: str) -> None:
    if not isinstance(target, Target):
        raise FirstbyteError(f"{subject} must be an instance of firstbyte.Target, not {target!r}.")
    if not re.fullmatch(r"\w[\w.-]*", str(getattr(target, "name", ""))):
        raise FirstbyteError(
            f"{subject} ({type(target).__name__}) needs a `name` of letters, digits, '_' and '-'."
        )


def _installed() -> list[str]:
    return [*_entry_points(), *_registered]


@cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    found: dict[str, metadata.EntryPoint] = {}
    for entry in metadata.entry_points(group="firstbyte.targets"):
        other = found.setdefault(entry.name, entry)
        if other.value != entry.value:
            raise FirstbyteError(
                f"Two plugins claim the target {entry.name!r}: {other.value} and {entry.value}. "
                "Uninstall one."
            )
    return found
