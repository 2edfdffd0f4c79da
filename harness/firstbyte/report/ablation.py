"""An ablation as tables for the terminal, and as plots."""

import io

from ..compare.ablation import Ablation
from ..compare.result import Accuracy
from ..reference.arithmetic import WEIGHTED
from .words import count, table

# Okabe and Ito's colours, and dashes, so that the lines can be told apart without colour vision.
_COLOURS = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#666666"
_DASHES = "-", "--", "-.", ":"


def ablation_text(ablation: Ablation) -> str:
    def scores(accuracy: Accuracy | None) -> list[str]:
        return [f"{accuracy.top1:.2%}", f"{accuracy.top5 or 0:.2%}"] if accuracy else []

    variants = ablation.variants
    by_layer = [["layer", *(variant.arithmetic for variant in variants)]] + [
        [costs[0].layer, *(f"{c.exact_match:6.1%} {c.mean_absolute_deviation:.2f}" for c in costs)]
        for costs in zip(*(variant.layers for variant in variants), strict=True)
    ]
    scored = ["top-1", "top-5"] if ablation.accuracy else []
    summary = [["variant", "exact match", "deviation", "classes changed", *scored]]
    summary.append([ablation.baseline, "", "", "", *scores(ablation.accuracy)])
    summary += [
        [
            v.arithmetic,
            f"{v.exact_match:.1%}",
            f"{v.mean_absolute_deviation:.2f}",
            f"{v.classes_changed:,}",
            *scores(v.accuracy),
        ]
        for v in variants
    ]
    return "\n".join(
        [
            f"{ablation.model} on {count(ablation.inputs, 'input')}: {ablation.inputs_from}",
            f"Values equal to {ablation.baseline}'s, and mean absolute deviation in codes:",
            "",
            *table(by_layer),
            "",
            "Means over the convolution, depthwise and dense layers:",
            "",
            *table(summary),
        ]
    )


def ablation_plot(ablation: Ablation, image_format: str) -> bytes:
    """Both measures along the network's depth, as png, svg or pdf."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    figure = Figure(figsize=(9, 6), layout="constrained")
    exact, deviation = figure.subplots(2, sharex=True)
    for number, variant in enumerate(ablation.variants):
        costs = [cost for cost in variant.layers if cost.op in WEIGHTED]
        style = {
            "color": _COLOURS[number % len(_COLOURS)],
            "linestyle": _DASHES[number % len(_DASHES)],
            "marker": "." if len(costs) < 20 else "",
        }
        depth = range(1, len(costs) + 1)
        exact.plot(depth, [cost.exact_match for cost in costs], label=variant.arithmetic, **style)
        deviation.plot(depth, [cost.mean_absolute_deviation for cost in costs], **style)
    exact.set_title(f"{ablation.model}, against {ablation.baseline}", parse_math=False)
    exact.set_ylabel("exact match")
    exact.yaxis.set_major_formatter(PercentFormatter(1))
    deviation.set(
        ylabel="mean absolute deviation (codes)", xlabel="convolution, depthwise or dense layer"
    )
    deviation.xaxis.set_major_locator(MaxNLocator(integer=True))
    for axes in exact, deviation:
        axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    signature = {"Creator": "firstbyte plot"}
    figure.savefig(image := io.BytesIO(), format=image_format, dpi=110, metadata=signature)
    return image.getvalue()
