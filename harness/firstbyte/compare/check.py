"""The comparison: the same inputs through every target, and every pair compared."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass

from msgspec.structs import replace

from ..errors import FirstbyteError
from ..target.pool import Pool
from .entrants import Entrant
from .evidence import Evidence
from .plan import Plan
from .result import Result, TargetReport
from .stream import stream
from .tally import Tally

OnProgress = Callable[[Result], object]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a check, with what was compared until then."""

    def __init__(self, result: Result) -> None:
        self.result = replace(result, verdict="incomplete") if result else result


@dataclass(frozen=True)
class Comparison:
    plan: Plan
    result: Result
    evidence: Mapping[tuple[Entrant, Entrant], Mapping[str, Evidence]]
    """By pair, then by layer: for the pairs asked for, and for each target with its judge."""

    def report(self, entrant: Entrant) -> TargetReport:
        return self.result.targets[self.plan.entrants.index(entrant)]

    @property
    def suspects(self) -> list[Entrant]:
        return [entrant for entrant in self.plan.entrants if self.report(entrant).blame]


def compare(plan: Plan, pool: Pool, progress: OnProgress | None = None) -> Comparison:
    """`progress` gets the result so far after each chunk of inputs."""
    tally = Tally(plan, pool)
    try:
        with closing(stream(plan, pool)) as chunks:
            for chunk in chunks:
                if not tally.add(chunk):
                    break
                if progress:
                    progress(tally.result())
    except KeyboardInterrupt:
        raise Interrupted(tally.result(final=True)) from None

    result = tally.result(final=True)
    damage = [target.damage for target in result.targets if target.damage]
    if damage and result.verdict == "incomplete":
        raise FirstbyteError(damage[0])
    return Comparison(plan, result, tally.evidence())
