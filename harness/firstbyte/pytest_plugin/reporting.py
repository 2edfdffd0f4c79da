"""Each test's result goes to JUnit, to Allure, and into one page for the whole run."""

import json
import os
import shlex
from collections.abc import Generator
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from ..compare.matrix import Cell, matrix
from ..compare.result import Pair
from ..diagnose.shrink import REPORTS
from ..errors import FirstbyteError
from ..report import files, to_json
from ..report.findings import telling_pairs
from . import allure_results
from .running import BENCH

DEFAULT_PAGE = Path(REPORTS, "pytest.html")
_OPTIONS = "targets", "fuzz", "fuzz_scale"
_CARRIED = "firstbyte_cell"
"""The attribute of a test's report in which xdist carries a cell to the controller."""


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self._config, here = config, config.invocation_params.dir
        paths = (config.getoption(f"firstbyte_{kind}", None) for kind in ("json", "html"))
        self._outputs = files.Outputs(*(path and here / path for path in paths))
        self._default_page = here / DEFAULT_PAGE
        self._is_controller = not hasattr(config, "workerinput")
        self._cells: dict[str, Cell] = {}
        self._last_word: str | None = None
        try:
            if self._is_controller:
                self._outputs.claim()
        except FirstbyteError as error:
            raise pytest.UsageError(str(error)) from None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        bench = self._config.stash.get(BENCH, None)
        if report.when != "call" or report.skipped or not bench or bench.outcome is None:
            return report
        owner = bench.owner or item
        name = owner.nodeid.removeprefix("firstbyte.toml::")
        if isinstance(bench.outcome, str):
            cell = Cell(name, missing=bench.outcome)
        else:
            result = replace(bench.outcome, command=self._command(owner))
            cell = Cell(name, result)
            pairs = [bench.pair] if bench.pair else telling_pairs(result, result.pairs)
            item.user_properties += _junit(pairs)
            if self._config.getoption("allure_report_dir", None):
                allure_results.add(self._config, result, bench.pair)
        setattr(report, _CARRIED, to_json(cell))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._is_controller and (text := getattr(report, _CARRIED, None)):
            cell = msgspec.convert(json.loads(text), Cell)
            # Under xdist a suite may run twice, and a pass must not hide a failure.
            if cell.name not in self._cells or self._cells[cell.name].verdict == "equal":
                self._cells[cell.name] = cell

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._is_controller or self._config.getoption("collectonly"):
            return
        cells, outputs = [cell for _, cell in sorted(self._cells.items())], self._outputs
        found = any(cell.verdict != "equal" for cell in cells)
        if not outputs.html and cells and (self._default_page.exists() or found):
            outputs = files.Outputs(outputs.json, self._default_page)
        if not cells or (session.exitstatus and not found):
            why = "something else failed, or it was stopped" if cells else "no test made a check"
            cells.append(Cell("pytest", missing=why))
        try:
            outputs.claim()
            outputs.write(matrix(cells).simplest())
        except FirstbyteError as error:
            self._last_word = str(error)
            if self._outputs.json or self._outputs.html:
                session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR
        else:
            if outputs.html and (found or self._outputs.html):
                self._last_word = f"the report is {os.path.relpath(outputs.html)}"

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._last_word:
            terminalreporter.write_sep("-", f"firstbyte: {self._last_word}")

    def _command(self, node: pytest.Item | pytest.Collector) -> str:
        path = os.path.relpath(node.path, self._config.invocation_params.dir)
        given = {name: self._config.getoption(f"firstbyte_{name}", None) for name in _OPTIONS}
        options = (f"--{name.replace('_', '-')}={value}" for name, value in given.items() if value)
        return shlex.join(["pytest", f"{path}::{node.nodeid.partition('::')[2]}", *options])


def _junit(pairs: list[Pair]) -> list[tuple[str, object]]:
    for pair in pairs:
        if first := pair.first:
            keys = "input", "layer", "offset", "a", "b"
            properties = {"pair": f"{pair.a},{pair.b}"} | {k: getattr(first, k) for k in keys}
            properties["causes"] = ",".join(cause.id for cause in pair.causes)
            properties["case"] = (pair.shrunk and pair.shrunk.path) or ""
            return [(f"firstbyte.{key}", value) for key, value in properties.items()]
    return []
