"""pytest's `--targets`, the tests in firstbyte.toml, and the `firstbyte_check` fixture."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from firstbyte_pytest import CONFIG

from ..compare import Result
from ..report import to_text
from .running import chosen_targets, run_check
from .suites import ConfigFile, PairItem


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("firstbyte").addoption(
        "--targets",
        metavar="A,B",
        dest="firstbyte_targets",
        help="compare these targets, in place of those that each suite names",
    )


def pytest_configure(config: pytest.Config) -> None:
    # With `testpaths` set, pytest would pass over the suites without a word.
    suites = config.rootpath / CONFIG
    walked = {(config.rootpath / path).resolve() for path in config.args}
    if (
        config.args_source == pytest.Config.ArgsSource.TESTPATHS
        and suites.is_file()
        and not walked & {suites.resolve(), config.rootpath.resolve()}
    ):
        config.args.append(str(suites))


def collect_suites(path: Path, parent: pytest.Collector) -> pytest.Collector:
    return ConfigFile.from_parent(parent, path=path)


def pytest_collection_finish(session: pytest.Session) -> None:
    compares = any(
        isinstance(item, PairItem) or "firstbyte_check" in getattr(item, "fixturenames", ())
        for item in session.items
    )
    if session.items and not compares and chosen_targets(session.config):
        raise pytest.UsageError(
            f"--targets was given, but no selected test compares targets. Select {CONFIG} too."
        )


@pytest.fixture(scope="session")
def firstbyte_check(pytestconfig: pytest.Config) -> Callable[..., Result]:
    """`firstbyte.check` on the targets of --targets. It fails the test unless all are equal."""

    def assert_equal(model: Any, inputs: Any = None, **options: Any) -> Result:
        __tracebackhide__ = True
        if targets := chosen_targets(pytestconfig):
            options["targets"] = targets
        result = run_check(pytestconfig, model=model, inputs=inputs, **options)
        if isinstance(result, str) or not result:
            pytest.fail(result if isinstance(result, str) else to_text(result), pytrace=False)
        return result

    return assert_equal
