"""Cases from a strategy, one for each seed, and Hypothesis's shrinker for those that fail.

Hypothesis's own search spends much of its time on variants of earlier examples. Fed random bytes
instead, it gives cases that are all new, and that depend on nothing but their seed.
"""

import random
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from unittest import SkipTest

import hypothesis
from hypothesis.database import InMemoryExampleDatabase
from hypothesis.errors import Flaky
from hypothesis.strategies import SearchStrategy

from ..case import Case

_BYTES = 8192


class _Failed(Exception):
    pass


class Source:
    def __init__(self, strategy: SearchStrategy[Case]) -> None:
        self._strategy = strategy
        self._drawn: list[Case] = []
        self._test = self._as_test(self._drawn.append)

    def draw(self, seed: str) -> Case | None:
        """None if the strategy gave up."""
        _feed(self._test, seed)
        return self._drawn.pop() if self._drawn else None

    def shrink(self, seed: str, fails: Callable[[Case], object]) -> None:
        """Offer `fails` this seed's case, then ever simpler ones for as long as it takes them."""

        def visit(case: Case) -> None:
            if fails(case):
                raise _Failed

        test = self._as_test(visit)
        try:
            _feed(test, seed)
        except _Failed:  # it is in the test's database now
            with suppress(_Failed, Flaky, SkipTest):
                test()

    def _as_test(self, visit: Callable[[Case], None]) -> Any:
        @hypothesis.settings(
            database=InMemoryExampleDatabase(),
            derandomize=False,
            phases=[hypothesis.Phase.reuse, hypothesis.Phase.shrink],
            deadline=None,
            verbosity=hypothesis.Verbosity.quiet,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.seed(0)
        @hypothesis.given(self._strategy)
        def test(case: Case) -> None:
            visit(case)

        return test


def _feed(test: Any, seed: str) -> None:
    test.hypothesis.fuzz_one_input(random.Random(seed).randbytes(_BYTES))
