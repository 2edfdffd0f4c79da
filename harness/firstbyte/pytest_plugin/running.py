"""Running a check under pytest."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from ..compare.entrants import Named, Spec, resolve, split_names
from ..compare.result import Pair, Result
from ..errors import FirstbyteError
from ..report import Progress, to_text
from ..report.explanation import shared_fault
from ..target.pool import Pool


class Bench(ExitStack):
    """What the checks of one test share. The next test starts anew, as sources may have changed."""

    def __init__(self) -> None:
        super().__init__()
        self.pool = self.enter_context(Pool())
        self._resolve = cache(resolve)
        self.outcome: Result | str | None = None
        """For the reports: of the test's last check."""
        self.owner: pytest.Collector | None = None
        self.pair: Pair | None = None
        """If the test is of one pair: the suite that made the check, and that pair."""

    def named(self, targets: Any) -> list[Named]:
        """The same objects each time, since those are what the pool knows."""
        listed = split_names(targets) if isinstance(targets, str) else targets
        return [
            self._resolve(each) for each in (listed if isinstance(listed, Sequence) else [listed])
        ]


BENCH = pytest.StashKey[Bench]()


def chosen_targets(config: pytest.Config) -> list[Spec] | None:
    """Those of --targets, if it was given."""
    option = config.getoption("firstbyte_targets")
    if option is None:
        return None
    if not split_names(option):
        raise pytest.UsageError("--targets names no target.")
    return [Spec(name, config.invocation_params.dir) for name in split_names(option)]


def attempt(config: pytest.Config, run: Callable[[Progress], Result]) -> Result | str:
    """The result or, if the check cannot be made, why not. Progress gets past pytest's capture."""
    capture = config.pluginmanager.getplugin("capturemanager")
    uncaptured = capture.global_and_fixture_disabled() if capture else nullcontext()
    try:
        with uncaptured, Progress() as progress:
            result = run(progress)
    except FirstbyteError as error:
        config.stash[BENCH].outcome = str(error)
        return str(error)
    config.stash[BENCH].outcome = result
    if warning := shared_fault(result):
        warnings.warn(warning, stacklevel=1)
    return result


def require_equal(result: Result | str) -> Result:
    __tracebackhide__ = True
    if isinstance(result, str) or not result:
        pytest.fail(result if isinstance(result, str) else to_text(result), pytrace=False)
    return result


class CheckItem(pytest.Item):
    """A test that firstbyte.toml defines. It fails with a report, not a traceback."""

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception | FirstbyteError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid.partition("::")[2].replace("::", ": ")
