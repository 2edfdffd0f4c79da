"""Each saved case in a folder of regressions is a test."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ..compare.entrants import Named, resolve
from ..diagnose import saved
from ..diagnose.case import runs_any_model
from ..diagnose.replay import own_targets, replay
from ..errors import about
from ..target.protocol import REFERENCE
from .running import CheckItem, attempt, chosen_targets, require_equal


def case_folders(folder: Path) -> list[Path]:
    with about(folder):
        inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return [folder] if folder / saved.MANIFEST in inside else list(filter(Path.is_dir, inside))


class Regressions(pytest.Collector):
    def __init__(self, *, cases: list[Path], **node: Any) -> None:
        super().__init__(**node)
        self._cases = cases

    def collect(self) -> Iterator[pytest.Item]:
        for folder in self._cases:
            yield CaseItem.from_parent(self, name=folder.name, folder=folder)


class CaseItem(CheckItem):
    def __init__(self, *, folder: Path, **node: Any) -> None:
        super().__init__(**node)
        self._folder = folder

    def runtest(self) -> None:
        case = saved.read(self._folder)
        if chosen := chosen_targets(self.config):
            named = [each for each in map(resolve, chosen) if _suits(each, case)]
            if [each.label for each in named] in ([], [REFERENCE]):
                pytest.skip("no chosen target declares this case's layers and arithmetic")
        else:
            named = list(map(resolve, own_targets(case, self.path.parent)))
        require_equal(attempt(self.config, lambda _: replay(self._folder, named)))


def _suits(named: Named, case: saved.SavedCase) -> bool:
    """A case was made for one target, so another may lack what it needs."""
    target, held = named.target, case.manifest
    if named.label in (held.target, held.against):
        return True
    tied = named.arithmetic or target.own_arithmetic or held.arithmetic
    return (
        runs_any_model(target)
        and tied == held.arithmetic
        and held.arithmetic in (target.arithmetics or [tied])
        and not any(map(target.avoids, case.case.model.layers))
    )
