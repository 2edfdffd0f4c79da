"""What each cheaper requantizer costs, against a baseline arithmetic."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from msgspec import Struct

from ..errors import FirstbyteError
from ..formats.inputs import InputSource, LabelSource
from ..formats.models import ModelSource, load
from ..model.layers import Weighted
from ..reference.rules import ZTAQ_FAMILY
from ..target.pool import Pool
from ..target.protocol import REFERENCE
from .check import OnProgress, compare
from .entrants import split_names
from .plan import make_plan
from .result import VERSION, Accuracy, Pair, TargetReport

VARIANTS = ("single", *ZTAQ_FAMILY)


class LayerCost(Struct, frozen=True):
    layer: str
    op: str
    exact_match: float
    """The share of values that equal the baseline's."""
    mean_absolute_deviation: float
    """In codes."""


class Variant(Struct, frozen=True):
    arithmetic: str
    exact_match: float
    mean_absolute_deviation: float
    """Both are means over the convolution, depthwise and dense layers."""
    classes_changed: int
    accuracy: Accuracy | None
    layers: list[LayerCost]


class Ablation(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    model: str
    inputs_from: str
    inputs: int
    baseline: str
    accuracy: Accuracy | None
    """The baseline's."""
    variants: list[Variant]


def ablate(
    model: ModelSource,
    inputs: InputSource | None = None,
    *,
    labels: LabelSource | None = None,
    variants: str | Sequence[str] = VARIANTS,
    arithmetic: str | None = None,
    random: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    progress: OnProgress | None = None,
) -> Ablation:
    """Run the reference under each variant, and under `arithmetic`, by default `tflm`."""
    model, baseline = load(model, seed=seed), arithmetic or "tflm"
    weighted = {
        each.name for each in model.layers if isinstance(each, Weighted) and not each.integer
    }
    if not weighted:
        raise FirstbyteError(f"No layer of {model.name} is requantized by an arithmetic.")
    names = split_names(variants) if isinstance(variants, str) else variants
    targets = [f"{REFERENCE}@{name}" for name in dict.fromkeys([baseline, *names])]
    if len(targets) < 2:
        raise FirstbyteError(f"Name a variant other than the baseline, {baseline}.")
    options: dict[str, Any] = {"labels": labels, "random": random, "seed": seed, "jobs": jobs}
    plan = make_plan(
        model, inputs, targets, arithmetic=baseline, first_against_rest=True, **options
    )
    with Pool() as pool:
        result = compare(plan, pool, progress).result

    def variant(target: TargetReport, against_baseline: Pair) -> Variant:
        layers = [
            LayerCost(layer.name, layer.op, each.exact_match, each.mean_absolute_deviation)
            for layer, each in zip(model.layers, against_baseline.layers[:-1], strict=True)
        ]
        requantized = [each for each in layers if each.layer in weighted]
        return Variant(
            arithmetic=target.arithmetic,
            exact_match=fmean(each.exact_match for each in requantized),
            mean_absolute_deviation=fmean(each.mean_absolute_deviation for each in requantized),
            classes_changed=against_baseline.classes_changed or 0,
            accuracy=target.accuracy,
            layers=layers,
        )

    return Ablation(
        model=model.name,
        inputs_from=result.inputs_from,
        inputs=result.inputs,
        baseline=baseline,
        accuracy=result.targets[0].accuracy,
        variants=list(map(variant, result.targets[1:], result.pairs)),
    )
