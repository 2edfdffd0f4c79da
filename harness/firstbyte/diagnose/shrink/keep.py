"""Saving the smallest case, and saying what it is."""

from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from ...compare.check import compare
from ...compare.entrants import Entrant
from ...compare.result import Shrunk
from ...errors import FirstbyteError, about
from ...model import format_shape
from ...target.pool import Pool
from .. import saved
from ..case import Case
from ..finding import Finding

MOST_TRACED_MACS = 20_000_000
"""A waveform of more would run to gigabytes."""


@dataclass(frozen=True)
class Smallest:
    original: Finding
    case: Case
    finding: Finding
    """As it shows in this case."""
    names: list[str]
    """Of the case's inputs."""
    remark: str

    @property
    def macs(self) -> int:
        return sum(layer.macs for layer in self.case.model.layers)


def keep(smallest: Smallest, reports: Path) -> Shrunk:
    """A case that cannot be saved is still described."""
    original, finding = smallest.original, smallest.finding
    remarks, path = [smallest.remark], None
    try:
        with about(reports):
            folder = saved.free_folder(reports, f"{original.culprit.label}-{finding.layer}")
        with saved.replacing(folder) as draft:
            saved.write(draft, _saved_case(smallest), finding.actual)
            remarks.append(_trace(smallest, draft / saved.WAVEFORM))
        path = str(folder)
    except FirstbyteError as error:
        remarks.append(f"it could not be saved: {error}")
    return Shrunk(path, smallest.macs, "; ".join(filter(None, [_summary(smallest), *remarks])))


def _saved_case(smallest: Smallest) -> saved.SavedCase:
    original, finding, names = smallest.original, smallest.finding, smallest.names
    plan = original.comparison.plan
    is_whole = smallest.case.model is plan.model
    manifest = saved.Manifest(
        version=saved.VERSION,
        target=_label(original.culprit, original.witness.arithmetic),
        against=original.witness.label,
        arithmetic=original.witness.arithmetic,
        seed=plan.seed,
        kind=original.kind,
        causes=[structs.replace(c, layer=c.layer and finding.layer) for c in original.causes],
        origin=f"{original.layer} of {plan.model.name}, on {plan.inputs.name(original.row)}",
        whole_model=is_whole,
        layers=list(plan.layers) if is_whole and plan.layers else None,
        inputs=names,
        input=finding.comparison.plan.inputs.name(finding.row),
        layer=finding.layer,
    )
    return saved.SavedCase(manifest, smallest.case)


def _label(entrant: Entrant, arithmetic: str) -> str:
    """One that keeps the entrant's arithmetic, in a run under this one."""
    if entrant.arithmetic == arithmetic:
        return entrant.label
    suffix = f"@{entrant.arithmetic}"
    return entrant.label.removesuffix(suffix) + suffix


def _trace(smallest: Smallest, path: Path) -> str:
    """Write the waveform, if the target is simulated. Returns why not, if that went wrong."""
    witness, culprit = smallest.original.witness, smallest.original.culprit
    traced = culprit.target.with_waveform(path)
    if traced is None:
        return ""
    if smallest.macs > MOST_TRACED_MACS:
        return "it is too large for a waveform"
    plan, entrants = smallest.original.comparison.plan, [witness, replace(culprit, target=traced)]
    try:
        with Pool() as pool:
            compare(plan.for_case(*smallest.case, entrants), pool)
    except FirstbyteError as error:
        return f"it has no waveform: {error}"
    return ""


def _summary(smallest: Smallest) -> str:
    finding, layers = smallest.finding, smallest.case.model.layers
    what = f"{len(layers)} layers"
    if len(layers) == 1:
        shapes = " and ".join(format_shape(source.shape) for source in layers[0].inputs)
        what = f"{layers[0].op} from {shapes} to {format_shape(layers[0].output.shape)}"
    if smallest.macs:
        what += f", {smallest.macs:,} multiply-accumulate{'s' * (smallest.macs > 1)}"
    if smallest.case.size > 1:
        what += f", on {smallest.case.size} inputs in a row"
    if finding.expected is None or finding.actual is None:
        return f"{what}: {finding.culprit.label} {finding.kind}"
    right, wrong = (
        codes.flat[finding.element or 0] for codes in (finding.expected, finding.actual)
    )
    return f"{what}: {finding.witness.label} {right}, {finding.culprit.label} {wrong}"
