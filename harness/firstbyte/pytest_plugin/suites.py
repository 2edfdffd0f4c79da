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
from ..target.protocol import REFERENCE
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
            labels = [REFERENCE] * (2 - len(self._specs)) + [spec.text for spec in self._specs]
        self._pairs = [set(pair) for pair in combinations(labels, 2)]
        for pair in combinations(labels, 2):
            name = "-".join("golden" if label == self._golden else label for label in pair)
            yield PairItem.from_parent(self, name=name, labels=set(pair))

    def covers(self, result: Result) -> bool:
        """Whether one of these tests fails for a result that is no pass."""
        return any(
            pair.verdict != "equal" and {pair.a, pair.b} in self._pairs for pair in result.pairs
        )

    @cached_property
    def result(self) -> Result | str:
        return attempt(
            self.config,
            lambda progress: check(targets=self._specs, progress=progress, **self._suite.options),
        )


class PairItem(CheckItem):
    parent: SuiteCollector

    def __init__(self, *, labels: set[str], **node: Any) -> None:
        super().__init__(**node)
        self._labels = labels

    def runtest(self) -> None:
        bench = self.config.stash[BENCH]
        result = bench.outcome = self.parent.result
        bench.owner = self.parent
        if isinstance(result, str):
            pytest.fail(result, pytrace=False)
        # Aimed inputs leave out the dumps, and bring in the reference.
        pair = next((each for each in result.pairs if {each.a, each.b} == self._labels), None)
        if not result and not self.parent.covers(result):
            pytest.fail(to_text(result), pytrace=False)
        if pair is None:
            pytest.skip("the check ended on aimed inputs, which this pair did not run")
        bench.pair = pair
        if pair.verdict != "equal":
            pytest.fail(to_text(result, pair), pytrace=False)
