"""Running a saved case again."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..compare.entrants import Named, Spec, Targets, resolve_all
from ..compare.plan import make_plan
from ..compare.result import Result
from ..errors import FirstbyteError, about
from ..target.pool import Pool
from . import saved
from .case import runs_any_model
from .second_opinion import compare_and_reconsider

_HARMLESS = re.compile(r"dump:.*|[\w.-]+(:\w+=\d+)*(@[\w.-]+)?")
"""Any other argument could be a script, which some plugin would run."""


def replay(
    case: str | os.PathLike[str], targets: Targets | None = None, *, timeout: float | None = None
) -> Result:
    """Check a saved case, on the two targets that it was found between or on others."""
    folder = Path(case)
    folder = folder.parent if folder.name == saved.MANIFEST else folder
    loaded = saved.read(folder)
    with about(folder):
        named = resolve_all(own_targets(loaded) if targets is None else targets)
        for each in named:
            if not (loaded.manifest.whole_model or runs_any_model(each.target)):
                raise FirstbyteError(f"it is part of a model, and {each.label} runs only its own.")
    with Pool() as pool:
        return rerun(loaded, named, pool, timeout)


def own_targets(case: saved.SavedCase, folder: Path = Path()) -> list[Spec]:
    """They are looked up from the user's folder, never the case's: a case may be a stranger's."""
    labels = case.manifest.against, case.manifest.target
    for label in labels:
        if not _HARMLESS.fullmatch(label):
            raise FirstbyteError(f"if you trust {label}, name it with --targets.")
    return [Spec(label, folder) for label in labels]


def rerun(
    case: saved.SavedCase, targets: Sequence[Named], pool: Pool, timeout: float | None = None
) -> Result:
    held = case.manifest
    plan = make_plan(
        case.case.model,
        case.inputs,
        targets,
        seed=held.seed,
        arithmetic=held.arithmetic,
        layers=held.layers,
        timeout=timeout,
    )
    return compare_and_reconsider(plan, pool, None).result
