"""A result as allure-pytest's labels, steps and attachments."""

import io
import zipfile
from contextlib import suppress
from pathlib import Path

import allure
import pytest

from ..compare.result import UNDECLARED, LayerComparison, Pair, Result
from ..report import to_html
from ..report.findings import extent
from ..report.words import count, place, series

_PROBLEMS = AssertionError, RuntimeError, pytest.skip.Exception
"""Allure takes a step's status from what it raises: failed, broken or skipped."""


def add(config: pytest.Config, result: Result, pair: Pair | None) -> None:
    """To the test that is running: one pair, or else all."""
    model = "generated networks" if result.fuzzing else result.model
    pairs = [pair] if pair else result.pairs
    targets = series(dict.fromkeys(name for each in pairs for name in (each.a, each.b)))
    labels = {"parentSuite": model, "suite": targets, "epic": model, "feature": targets}
    for kind, value in labels.items():
        allure.dynamic.label(kind, value)  # type: ignore[no-untyped-call]
    # Allure 3 groups by this instead, and allure-pytest has no call that sets it.
    if listener := config.pluginmanager.get_plugin("allure_listener"):
        listener.allure_logger.get_test(None).titlePath = [model, targets]

    for each in pairs:
        for layer in each.layers:
            _step(each, layer, f"{each.a} and {each.b}, " * (len(pairs) > 1) + layer.layer)
    page = to_html(result).encode(errors="backslashreplace")
    allure.attach(page, "report", allure.attachment_type.HTML)
    for path in dict.fromkeys(each.shrunk.path for each in pairs if each.shrunk):
        if path:
            allure.attach(_zipped(Path(path)), "smallest case", "application/zip", "zip")


def _step(pair: Pair, layer: LayerComparison, name: str) -> None:
    gaps = [gap.reason for gap in pair.not_compared if gap.layer == layer.layer]
    problem: BaseException | None = None
    if first := layer.first:
        said = f"differs at {place(first)}: {pair.a} {first.a}, {pair.b} {first.b}"
        problem = AssertionError("; ".join(extent(pair, layer)))
    elif layer.inputs_compared:
        said = f"equal on {count(layer.inputs_compared, 'input')}"
    else:
        said, problem = "not compared", pytest.skip.Exception(series(gaps))
    if not first and set(gaps) & set(UNDECLARED):
        problem = RuntimeError(f"not compared in full: {series(gaps)}")
    with suppress(*_PROBLEMS), allure.step(f"{name}: {said}"):
        if problem:
            raise problem


def _zipped(folder: Path) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder.parent))
    return content.getvalue()
