"""Running a saved case again."""

import os
import re
from pathlib import Path

from msgspec.structs import replace

from ..compare.entrants import Spec, Targets, resolve_all
from ..compare.result import Pair, Result
from ..errors import FirstbyteError, about
from . import saved
from .case import runs_any_model
from .check import check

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
    held = loaded.manifest
    result = check(
        loaded.case.model,
        loaded.inputs,
        targets=named,
        seed=held.seed,
        arithmetic=held.arithmetic,
        layers=held.layers,
        timeout=timeout,
        shrink=False,
    )
    if held.whole_model:
        return result

    # Too many faults fit a byte or two. One is named only as the larger failure bore it out.
    def borne_out(pair: Pair) -> Pair:
        fitting = {(cause.id, cause.target) for cause in pair.causes if cause.bytes_reproduced}
        causes = [cause for cause in pair.causes if not cause.bytes_reproduced]
        causes += [cause for cause in held.causes if (cause.id, cause.target) in fitting]
        return replace(pair, causes=causes)

    return replace(result, pairs=list(map(borne_out, result.pairs)))


def own_targets(case: saved.SavedCase, folder: Path = Path()) -> list[Spec]:
    """They are looked up from the user's folder, never the case's: a case may be a stranger's."""
    labels = case.manifest.against, case.manifest.target
    for label in labels:
        if not _HARMLESS.fullmatch(label):
            raise FirstbyteError(f"if you trust {label}, name it with --targets.")
    return [Spec(label, folder) for label in labels]
