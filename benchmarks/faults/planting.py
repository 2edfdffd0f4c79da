"""Copies of the C, driver, RTL and JS sources, and the catalogue of faults to plant in them."""

import os
import shutil
import tomllib
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import msgspec

from firstbyte import Target
from firstbyte.reference.arithmetic import WEIGHTED
from firstbyte_targets.c import FIRMWARE, Firmware
from firstbyte_targets.driver import Driver
from firstbyte_targets.js import PORT, Port
from firstbyte_targets.rtl import HDL, Accelerator

LADDERS = {"c": ["c"], "driver": ["c", "driver"], "rtl": ["c", "driver", "rtl"], "js": ["js"]}
ROUNDING_KINDS = "roundings", "ties", "truncation", "float-for-fixed", "ratio", "multiplier"
_SCALING = (*WEIGHTED, "add", "sub", "mul", "mean", "quantize", "activation")


class Planted(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    target: str
    kind: str
    name: str
    file: str
    edits: list[tuple[str, str]]
    """Text that the file holds once, and what takes its place."""
    cause: str | None = None
    """The true one. Corruption has none."""
    operators: list[str] | Literal["weighted", "scaling"] = "weighted"
    """Those that run the edited code."""
    arithmetic: str | None = None
    """Where the cause is only true of one."""

    def strikes(self, operator: str) -> bool:
        if isinstance(self.operators, list):
            return operator in self.operators
        return operator in (WEIGHTED if self.operators == "weighted" else _SCALING)


def catalogue() -> list[Planted]:
    folder = Path(__file__).with_name("catalogue")
    return [
        msgspec.convert({"target": target, "kind": kind, **entry}, Planted)
        for target in LADDERS
        for kind, entries in tomllib.loads((folder / f"{target}.toml").read_text("utf-8")).items()
        for entry in entries
    ]


@dataclass(frozen=True)
class Copy:
    """The firmware, with the RTL in hdl/ and the JS in port/."""

    folder: Path

    @classmethod
    def into(cls, folder: Path) -> "Copy":
        for source, name in (FIRMWARE, ""), (HDL, "hdl"), (PORT, "port"):
            shutil.copytree(source, folder / name, dirs_exist_ok=True)
        return cls(folder)

    def targets(self, names: Iterable[str]) -> list[Target]:
        built = {
            "c": Firmware(self.folder),
            "driver": Driver(self.folder),
            "rtl": _Untraced(self.folder, self.folder / "hdl", quick=True),
            "js": Port(self.folder / "port"),
        }
        return [built[name] for name in names]

    def edited(self, file: str, edits: Iterable[tuple[str, str]]) -> AbstractContextManager[None]:
        text = (self.folder / file).read_text("utf-8")
        for old, new in edits:
            if text.count(old) != 1:
                raise ValueError(f"{file} holds {old!r} {text.count(old)} times, not once.")
            text = text.replace(old, new)
        return self.rewritten(file, text)

    @contextmanager
    def rewritten(self, file: str, text: str) -> Iterator[None]:
        original = (path := self.folder / file).read_bytes()
        path.write_text(text, "utf-8")
        try:
            yield
        finally:
            path.write_bytes(original)


class _Untraced(Accelerator):
    """A waveform would take a second build of each faulty design."""

    with_waveform = Target.with_waveform  # type: ignore[assignment]


def add_options(parser: ArgumentParser, matched: str) -> None:
    parser.add_argument("pattern", nargs="?", default="", help=f"to search for in {matched}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", help="keep the builds here, for a later run")


@contextmanager
def scratch_copy(cache: str | None) -> Iterator[Copy]:
    """With a build cache of its own, so that faulty builds do not fill the user's."""
    with TemporaryDirectory() as scratch:
        os.environ["FIRSTBYTE_CACHE"] = cache or f"{scratch}/cache"
        yield Copy.into(Path(scratch, "sources"))
