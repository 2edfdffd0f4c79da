"""Running a check under pytest."""

import warnings
from contextlib import nullcontext
from typing import Any

import pytest

from ..compare import Result
from ..compare.entrants import Spec, split_names
from ..diagnose import check
from ..errors import FirstbyteError
from ..report import Progress
from ..report.text import shared_fault


def chosen_targets(config: pytest.Config) -> list[Spec] | None:
    """Those of --targets, if it was given."""
    option = config.getoption("firstbyte_targets")
    if option is None:
        return None
    if not split_names(option):
        raise pytest.UsageError("--targets names no target.")
    return [Spec(name, config.invocation_params.dir) for name in split_names(option)]


def run_check(config: pytest.Config, **arguments: Any) -> Result | str:
    """The result or, if the check cannot be made, why not. Progress gets past pytest's capture."""
    capture = config.pluginmanager.getplugin("capturemanager")
    uncaptured = capture.global_and_fixture_disabled() if capture else nullcontext()
    try:
        with uncaptured, Progress() as progress:
            result = check(**{"progress": progress, **arguments})
    except FirstbyteError as error:
        return str(error)
    if warning := shared_fault(result):
        warnings.warn(warning, stacklevel=1)
    return result
