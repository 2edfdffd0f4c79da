"""A suite of firstbyte.toml runs once, and each pair of its targets is a test."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any

import pytest

from ..compare import Result
from ..compare.entrants import DEFAULT_TARGETS, Spec, resolve_all
from ..diagnose import check
from ..errors import FirstbyteError
from ..formats.config import Suite
from ..report import to_text
from .running import BENCH, CheckItem, attempt, chosen_targets


class SuiteCollector(pytest.Collector):
    def __init__(self, *, suite: Suite, **node: Any) -> None:
        super().__init__(**node)
        named = DEFAULT_TARGETS if suite.targets is None else suite.targets
        self._suite, self._golden = suite, f"dump:{suite.golden}"
        self._specs = chosen_targets(self.config) or [Spec(n, self.path.parent) for n in named]
        if suite.golden:
            self._specs.append(Spec(self._golden, self.path.parent))
        if self.config.pluginmanager.hasplugin("xdist"):
            self.add_marker(pytest.mark.xdist_group(self.name))

    def collect(self) -> Iterator[pytest.Item]:
        try:
            labels = [each.label for each in resolve_all(self._specs)]
        except FirstbyteError:
            # A test then fails with the reason. An error here would stop every other test too,
            # and a conftest.py further down may yet register the target.
            labels = [spec.text for spec in self._specs]
        names = ["golden" if label == self._golden else label for label in labels]
        for number, pair in enumerate(combinations(names, 2)):
            yield PairItem.from_parent(self, name="-".join(pair), number=number)

    @cached_property
    def result(self) -> Result | str:
        return attempt(
            self.config,
            lambda progress: check(targets=self._specs, progress=progress, **self._suite.options),
        )


class PairItem(CheckItem):
    parent: SuiteCollector

    def __init__(self, *, number: int, **node: Any) -> None:
        super().__init__(**node)
        self._number = number

    def runtest(self) -> None:
        bench = self.config.stash[BENCH]
        result = bench.outcome = self.parent.result
        bench.owner = self.parent
        if isinstance(result, str):
            pytest.fail(result, pytrace=False)
        pair = bench.pair = result.pairs[self._number]
        if pair.verdict != "equal":
            pytest.fail(to_text(result, pair), pytrace=False)
