"""Generated networks as a test, set up by the [fuzz] table of firstbyte.toml."""

import math
import secrets
from pathlib import Path
from typing import Any

import msgspec
import pytest

from ..compare import Result
from ..compare.entrants import DEFAULT_TARGETS, Spec, resolve
from ..diagnose.fuzz import fuzz
from ..diagnose.fuzz.reach import can_fuzz
from ..errors import FirstbyteError, about
from ..report import Progress
from ..target.protocol import REFERENCE
from .running import CheckItem, attempt, chosen_targets, require_equal


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    targets: list[str] | None = None
    networks: int = 200
    seed: int = 0
    """Both are for the quick profile."""
    seconds: float = 300
    """For the long one."""
    arithmetic: str | None = None
    operators: list[str] | None = None
    overflow: bool = True
    timeout: float | None = None


def read_settings(table: object, path: Path) -> Settings:
    with about(f"{path}: [fuzz]", ValueError):
        return msgspec.convert(table, Settings)


class GeneratedItem(CheckItem):
    def __init__(self, *, settings: Settings, **node: Any) -> None:
        super().__init__(**node)
        self._settings = settings

    def runtest(self) -> None:
        options = msgspec.structs.asdict(self._settings)
        if (scale := self.config.getoption("firstbyte_fuzz_scale", None)) is not None:
            if not 0 < scale < math.inf:
                raise FirstbyteError(f"--fuzz-scale must be above 0, not {scale}.")
            options["networks"] = math.ceil(scale * options["networks"])
            options["seconds"] *= scale
        own = [Spec(name, self.path.parent) for name in options.pop("targets") or DEFAULT_TARGETS]
        named = list(map(resolve, chosen_targets(self.config) or own))
        if chosen_targets(self.config):  # those were chosen for the suites too
            named = list(filter(can_fuzz, named))
            if [each.label for each in named] in ([], [REFERENCE]):
                pytest.skip("no chosen target runs generated networks or inputs")

        def run(progress: Progress) -> Result:
            is_long = self.config.getoption("firstbyte_fuzz") == "long"
            return fuzz(named, **options | (self._long(progress) if is_long else {"seconds": None}))

        require_equal(attempt(self.config, run))

    def _long(self, progress: Progress) -> dict[str, Any]:
        """New networks each time, after any that failed before."""
        from hypothesis.database import DirectoryBasedExampleDatabase

        database = DirectoryBasedExampleDatabase(self.path.parent / ".hypothesis" / "examples")
        seed = secrets.randbits(31)
        return {"networks": None, "seed": seed, "database": database, "progress": progress.advance}
