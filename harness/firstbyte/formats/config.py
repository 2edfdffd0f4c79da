"""firstbyte.toml: the user's targets and arithmetics, and suites of model, inputs and targets."""

import os
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from ..errors import about
from ..reference.arithmetic import Arithmetic, add_arithmetic, find_arithmetic
from . import bundled, scripts
from .inputs import preprocessed

NAME = "firstbyte.toml"

_plugins_run: set[Path] = set()


class Suite(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The arguments of one check. `golden` is a dump that is compared whatever the targets are."""

    model: str
    targets: list[str] | None = None
    golden: str | None = None
    inputs: str | None = None
    mean: float | list[float] | None = None
    std: float | list[float] | None = None
    resize: str | None = None
    labels: str | None = None
    random: int | None = None
    seed: int | None = None
    arithmetic: str | None = None
    layers: list[str] | None = None
    boundaries: bool | None = None
    shrink: bool | None = None
    isolate: bool | None = None
    timeout: float | None = None

    @property
    def options(self) -> dict[str, Any]:
        """The arguments of `check` that it sets, apart from the targets."""
        given = msgspec.structs.asdict(self)
        steps = {name: given.pop(name) for name in ("mean", "std", "resize")}
        given.update(inputs=preprocessed(self.inputs, **steps), targets=None, golden=None)
        return {name: value for name, value in given.items() if value is not None}


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    suites: dict[str, object] = {}
    targets: dict[str, dict[str, object]] = {}
    plugins: list[str] = []
    regressions: list[str] = []
    fuzz: dict[str, object] = {}
    arithmetics: dict[str, dict[str, str]] = {}


def find(folder: Path) -> Path | None:
    """The nearest one, in this folder or above it."""
    start = folder.absolute()
    return next((up / NAME for up in (start, *start.parents) if (up / NAME).is_file()), None)


def read(path: Path) -> Config:
    with about(path, ValueError, RecursionError):
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Config)


def add_extensions(folder: Path) -> None:
    """Run the nearest file's plugins, once, and make its arithmetics known."""
    if not (path := find(folder)):
        return
    config = read(path)
    for script in ((path.parent / plugin).resolve() for plugin in config.plugins):
        if script not in _plugins_run:
            with scripts.running(script):
                _plugins_run.add(script)
    for name, rules in config.arithmetics.items():
        with about(f"{path}: [arithmetics.{name}]"):
            base = find_arithmetic(rules.pop("base", "tflm"))
            kept = {k: v for k, v in base.rules.items() if k.partition(".")[0] not in rules}
            add_arithmetic(Arithmetic(name, kept | rules))


def read_suites(path: Path) -> dict[str, Suite]:
    """Each suite by name, with the paths of its model and inputs made absolute."""
    tables = read(path).suites
    with about(path):
        return {name: _suite(name, table, path.parent) for name, table in tables.items()}


def _suite(name: str, table: object, folder: Path) -> Suite:
    with about(f"[suites.{name}]", ValueError):
        suite = msgspec.convert(table, Suite)
    model = suite.model if suite.model in bundled.MODELS else os.fspath(folder / suite.model)
    inputs, labels = (path and os.fspath(folder / path) for path in (suite.inputs, suite.labels))
    return msgspec.structs.replace(suite, model=model, inputs=inputs, labels=labels)
