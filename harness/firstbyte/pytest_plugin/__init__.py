"""pytest's `--targets`, the tests in firstbyte.toml, and the `firstbyte_check` fixture."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from ..compare import Result
from ..report import to_text
from .running import chosen_targets, run_check
from .suites import CONFIG, ConfigFile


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


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return ConfigFile.from_parent(parent, path=file_path) if file_path.name == CONFIG else None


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
