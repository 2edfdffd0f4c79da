"""The check that users call: a comparison, then the diagnosis of what it found."""

from collections.abc import Sequence

from ..compare.check import Interrupted, OnProgress
from ..compare.entrants import DEFAULT_TARGETS, Targets
from ..compare.plan import make_plan
from ..compare.result import Result
from ..formats.inputs import InputSource, LabelSource
from ..formats.models import ModelSource
from ..target.pool import Pool
from .boundaries import require_aimable, with_boundaries
from .causes import explained
from .second_opinion import compare_and_reconsider
from .shrink import REPORTS, Reports, with_smallest_cases


def check(
    model: ModelSource,
    inputs: InputSource | None = None,
    *,
    targets: Targets = DEFAULT_TARGETS,
    labels: LabelSource | None = None,
    random: int | None = None,
    seed: int = 0,
    arithmetic: str | None = None,
    layers: str | Sequence[str] | None = None,
    isolate: bool = False,
    boundaries: bool = False,
    fail_fast: bool = False,
    jobs: int = 1,
    timeout: float | None = None,
    cluster: str | None = None,
    shard: str | None = None,
    shrink: bool = True,
    reports: Reports = REPORTS,
    pool: Pool | None = None,
    progress: OnProgress | None = None,
) -> Result:
    """Compare every pair of targets, layer by layer and byte by byte.

    The options are those of `firstbyte check`. `progress` gets the result so far after each
    chunk of inputs. Checks that share a `pool` share builds and workers.
    Raises FirstbyteError if the check cannot be made.
    """
    plan = make_plan(
        model,
        inputs,
        targets,
        labels=labels,
        random=random,
        seed=seed,
        arithmetic=arithmetic,
        layers=layers,
        isolate=isolate,
        fail_fast=fail_fast,
        jobs=jobs,
        timeout=timeout,
        cluster=cluster,
        shard=shard,
    )
    if boundaries:
        require_aimable(plan)
    with Pool() as own:
        workers = pool or own
        comparison = compare_and_reconsider(plan, workers, progress)
        try:
            if boundaries and comparison.result:
                comparison = with_boundaries(comparison, workers, progress)
            comparison = explained(comparison, workers)
        except KeyboardInterrupt:
            raise Interrupted(comparison.result) from None
        return with_smallest_cases(comparison, workers, reports) if shrink else comparison.result
