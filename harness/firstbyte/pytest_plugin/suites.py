"""Collecting firstbyte.toml: each suite runs once, and each pair of its targets is a test."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec
import pytest

from ..compare import Result
from ..compare.entrants import DEFAULT_TARGETS, Spec
from ..errors import FirstbyteError
from ..formats.config import Suite, read_suites
from ..report import to_text
from ..target.protocol import REFERENCE
from .running import chosen_targets, run_check


class ConfigFile(pytest.File):
    def collect(self) -> Iterator[pytest.Collector]:
        try:
            suites = read_suites(self.path)
        except FirstbyteError as error:
            raise self.CollectError(str(error)) from None
        for name, suite in suites.items():
            yield SuiteCollector.from_parent(self, name=name, suite=suite)


class SuiteCollector(pytest.Collector):
    def __init__(self, *, suite: Suite, **node: Any) -> None:
        super().__init__(**node)
        self._suite = suite
        named = DEFAULT_TARGETS if suite.targets is None else suite.targets
        self._targets = chosen_targets(self.config) or [Spec(n, self.path.parent) for n in named]
        if suite.golden:
            self._targets.append(Spec(f"dump:{suite.golden}", self.path.parent))
        if len(self._targets) == 1 and self._targets[0].text != REFERENCE:
            self._targets.insert(0, Spec(REFERENCE))

    def collect(self) -> Iterator[pytest.Item]:
        if len(self._targets) < 2:
            raise self.CollectError(
                f"The suite {self.name} has nothing to compare: name two targets."
            )
        golden = f"dump:{self._suite.golden}"
        names = ["golden" if spec.text == golden else spec.text for spec in self._targets]
        for number, pair in enumerate(combinations(names, 2)):
            yield PairItem.from_parent(self, name="-".join(pair), number=number)

    @cached_property
    def result(self) -> Result | str:
        settings = {**msgspec.structs.asdict(self._suite), "golden": None, "targets": self._targets}
        return run_check(self.config, **{k: v for k, v in settings.items() if v is not None})


class PairItem(pytest.Item):
    parent: SuiteCollector

    def __init__(self, *, number: int, **node: Any) -> None:
        super().__init__(**node)
        self._number = number

    def runtest(self) -> None:
        result = self.parent.result
        if isinstance(result, str):
            pytest.fail(result, pytrace=False)
        pair = result.pairs[self._number]
        if pair.verdict != "equal":
            pytest.fail(to_text(result, pair), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.parent.name}: {self.name}"
