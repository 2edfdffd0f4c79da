"""The check that users call: a comparison, then the diagnosis of what it found."""

from collections.abc import Sequence

from ..compare.check import OnProgress
from ..compare.entrants import DEFAULT_TARGETS, Targets
from ..compare.plan import make_plan
from ..compare.result import Result
from ..formats.inputs import InputSource, LabelSource
from ..formats.models import ModelSource
from ..target.pool import Pool
from .second_opinion import compare_and_reconsider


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
    fail_fast: bool = False,
    jobs: int = 1,
    timeout: float | None = None,
    cluster: str | None = None,
    shard: str | None = None,
    progress: OnProgress | None = None,
) -> Result:
    """Compare every pair of targets, layer by layer and byte by byte.

    The options are those of `firstbyte check`. `progress` gets the result so far after each
    chunk of inputs. Raises FirstbyteError if the check cannot be made.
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
    with Pool() as pool:
        return compare_and_reconsider(plan, pool, progress).result
