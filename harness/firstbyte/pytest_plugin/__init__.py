"""pytest's `--targets`, the tests in firstbyte.toml, and the fixtures."""

import sys
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from firstbyte_pytest import CONFIG

from ..compare import Result
from ..compare.entrants import DEFAULT_TARGETS
from ..diagnose import check
from ..diagnose.case import Case
from ..errors import FirstbyteError
from ..formats import config as configuration
from .generated import GeneratedItem, read_settings
from .regressions import Regressions, case_folders
from .reporting import DEFAULT_PAGE, Reporter
from .running import BENCH, Bench, CheckItem, attempt, chosen_targets, require_equal
from .suites import SuiteCollector

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("firstbyte")
    group.addoption(
        "--targets",
        metavar="A,B",
        dest="firstbyte_targets",
        help="compare these targets, in place of those that each suite names",
    )
    group.addoption(
        "--fuzz",
        choices=["quick", "long", "off"],
        dest="firstbyte_fuzz",
        help="generated networks: the same few each time, new ones for minutes, or none "
        "(default: quick, given --targets or a [fuzz] table)",
    )
    group.addoption(
        "--fuzz-scale",
        type=float,
        metavar="FACTOR",
        dest="firstbyte_fuzz_scale",
        help="multiply the profile's networks or seconds",
    )
    group.addoption(
        "--firstbyte-html",
        metavar="FILE",
        help=f"write every check as one web page (default: {DEFAULT_PAGE}, once one fails)",
    )
    group.addoption("--firstbyte-json", metavar="FILE", help="write them for `firstbyte merge`")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Reporter(config))
    # With `testpaths` set, pytest would pass over the suites without a word.
    suites = config.rootpath / CONFIG
    walked = {(config.rootpath / path).resolve() for path in config.args}
    if (
        config.args_source == pytest.Config.ArgsSource.TESTPATHS
        and suites.is_file()
        and not walked & {suites.resolve(), config.rootpath.resolve()}
    ):
        config.args.append(str(suites))


class ConfigFile(pytest.File):
    def collect(self) -> Iterator[pytest.Collector | pytest.Item]:
        try:
            tables, suites = configuration.read(self.path), configuration.read_suites(self.path)
            settings = read_settings(tables.fuzz, self.path)
            folders = (self.path.parent / folder for folder in tables.regressions)
            cases = [case for folder in folders for case in case_folders(folder)]
        except FirstbyteError as error:
            raise self.CollectError(str(error)) from None
        for name, suite in suites.items():
            yield SuiteCollector.from_parent(self, name=name, suite=suite)
        yield Regressions.from_parent(self, name="regressions", cases=cases)
        profile = self.config.getoption("firstbyte_fuzz")
        if profile != "off" and (profile or tables.fuzz or chosen_targets(self.config)):
            yield GeneratedItem.from_parent(self, name="generated", settings=settings)


def collect_suites(path: Path, parent: pytest.Collector) -> pytest.Collector:
    return ConfigFile.from_parent(parent, path=path)


def pytest_collection_finish(session: pytest.Session) -> None:
    compares = any(
        isinstance(item, CheckItem) or "firstbyte_check" in getattr(item, "fixturenames", ())
        for item in session.items
    )
    if session.items and not compares and chosen_targets(session.config):
        raise pytest.UsageError(
            f"--targets was given, but no selected test compares targets. Select {CONFIG} too."
        )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    with Bench() as item.config.stash[BENCH]:
        return (yield)


@pytest.fixture(scope="session")
def firstbyte_check(pytestconfig: pytest.Config) -> Callable[..., Result]:
    """`firstbyte.check` on the targets of --targets. It fails the test unless all are equal."""

    def assert_equal(
        model: Any, inputs: Any = None, *, targets: Any = DEFAULT_TARGETS, **options: Any
    ) -> Result:
        __tracebackhide__ = True
        bench = pytestconfig.stash[BENCH]

        def run(progress: object) -> Result:
            named = bench.named(chosen_targets(pytestconfig) or targets)
            shared: dict[str, Any] = {
                "progress": progress,
                "pool": bench.pool,
                "shrink": _is_last_word(),
            }
            return check(model, inputs, targets=named, **shared | options)

        return require_equal(attempt(pytestconfig, run))

    return assert_equal


@pytest.fixture(scope="session")
def firstbyte_cases(pytestconfig: pytest.Config) -> Callable[..., "SearchStrategy[Case]"]:
    """`firstbyte.strategies.cases` for the targets of --targets."""
    from ..strategies import cases

    made: dict[object, SearchStrategy[Case]] = {}

    def strategy(targets: Any = DEFAULT_TARGETS, **options: Any) -> "SearchStrategy[Case]":
        named = pytestconfig.stash[BENCH].named(chosen_targets(pytestconfig) or targets)
        # Making one builds its targets, which is too slow for every example of a test.
        key = *(each.target for each in named), repr(options)
        if key not in made:
            made[key] = cases(named, **options)
        return made[key]

    return strategy


def _is_last_word() -> bool:
    """False while Hypothesis is still searching, when saving each failure would only slow it."""
    control = sys.modules.get("hypothesis.control")
    searching = control and control.currently_in_test_context()
    return not (control and searching) or bool(control.current_build_context().is_final)
