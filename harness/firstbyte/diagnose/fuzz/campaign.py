"""One turn of fuzzing, and what follows if it finds something."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ...compare.check import Comparison
from ...compare.plan import Plan, make_plan
from ...compare.result import Result
from ...errors import FirstbyteError
from ...target.pool import Pool
from ..case import Case, side_by_side
from ..causes import explained
from ..finding import Finding, findings
from ..second_opinion import compare_and_reconsider
from ..shrink import shrink, with_shrunk
from ..shrink.keep import Smallest, keep
from .source import Source
from .totals import Totals
from .track import PARTS, Track

MOST_REFUSALS = 64
"""In a row, before a track is taken to have no network that its targets accept."""


@dataclass
class Campaign:
    track: Track
    pool: Pool
    totals: Totals
    timeout: float | None
    reports: Path
    done: int = field(default=0, init=False)
    """Networks that have run. A turn of a real model counts as a whole turn of generated ones."""
    _refusals: int = field(default=0, init=False)

    def turn(self, seed: int, number: int, quota: int) -> Result | None:
        """Returns the result if something is wrong."""
        source = self.track.sources[number % len(self.track.sources)]
        seeds = (
            f"{seed}.{number}.{part}" for part in range(min(quota - self.done, self.track.parts))
        )
        return self._run(
            source, {each: case for each in seeds if (case := source.draw(each))}, seed
        )

    def _run(self, source: Source, parts: Mapping[str, Case], seed: int) -> Result | None:
        cases = list(parts.values())
        try:
            if not cases:
                raise FirstbyteError("the targets decline every layer that is generated.")
            plan = self._plan(side_by_side(cases) if len(cases) > 1 else cases[0], seed)
        except FirstbyteError as refusal:
            if len(cases) > 1:  # a target may take them one at a time
                results = (self._run(source, {each: parts[each]}, seed) for each in parts)
                return next((result for result in results if result is not None), None)
            self._refusals += 1
            if self._refusals >= MOST_REFUSALS:
                raise FirstbyteError(f"No generated network can be run: {refusal}") from None
            self.totals.left_out["networks that a target does not accept"] = None
            return None

        self._refusals = 0
        self.done += PARTS if self.track.fixed else len(cases)
        comparison = compare_and_reconsider(plan, self.pool, None)
        self.totals.add(comparison, len(cases))
        if not comparison.result.shows_a_fault:
            return None

        def head_start(finding: Finding, fails: Callable[[Case], bool]) -> None:
            part = re.match(r"n(\d+)_", finding.layer) if len(parts) > 1 else None
            source.shrink([*parts][int(part[1]) if part else -1], fails)

        try:
            result = self._follow_up(comparison, head_start)
        except KeyboardInterrupt:  # the finding stands, though it is not shrunk
            result = comparison.result
        origin = f"generated, seed {seed}"
        if any(pair.pattern or pair.causes for pair in result.pairs):
            origin += "; the cause was sought before shrinking"
        return replace(result, inputs_from=origin, fuzzing=self.totals.fuzzing)

    def _follow_up(
        self, comparison: Comparison, head_start: Callable[[Finding, Callable[[Case], bool]], None]
    ) -> Result:
        comparison = explained(comparison, self.pool)
        result, found = comparison.result, findings(comparison)
        for finding in found:
            smallest = shrink(finding, self.pool, partial(head_start, finding))
            if len(found) == 1:
                result = self._restated(result, smallest)
            result = with_shrunk(result, finding.culprit.label, keep(smallest, self.reports))
        return result

    def _restated(self, result: Result, smallest: Smallest) -> Result:
        """The result on the small case, which is the one that the user will have.

        Its causes stay those of the generated network: too many faults fit a single byte.
        """
        try:
            plan = self._plan(smallest.case, result.seed)
        except FirstbyteError:  # a third target does not take it
            return result
        small = explained(compare_and_reconsider(plan, self.pool, None), self.pool).result
        if (small.verdict, small.suspects) != (result.verdict, result.suspects):
            return result
        layer = smallest.finding.layer
        pairs = [
            replace(
                new,
                causes=[replace(cause, layer=cause.layer and layer) for cause in old.causes],
                pattern=old.pattern,
            )
            if new.verdict != "equal"
            else new
            for old, new in zip(result.pairs, small.pairs, strict=True)
        ]
        return replace(small, pairs=pairs)

    def _plan(self, case: Case, seed: int) -> Plan:
        track = self.track
        return make_plan(*case, track.targets, seed=seed, timeout=self.timeout, **track.options)
