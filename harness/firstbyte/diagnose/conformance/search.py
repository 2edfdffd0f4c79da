"""Finding a sequence that an engine answers wrongly, and shrinking it to the fewest frames."""

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace

import hypothesis
from hypothesis.errors import Flaky
from hypothesis.stateful import run_state_machine_as_test

from ...spi.behaviour import State
from ...spi.runs import Undefined
from ...target.adapters.spi import SpiEngine
from .dialogue import Coverage, Dialogue, Mismatch, Step
from .machine import host

_SHRINKING_FRAMES = 10_000
"""Hypothesis may send this many to simplify a failure. Deleting frames then does the rest."""


class _Enough(BaseException):
    """No Exception, which Hypothesis would take for one more failure."""


class Search:
    def __init__(self, engine: SpiEngine, seed: int, portable: bool) -> None:
        self._engine, self._seed = engine, seed
        self._start = State(engine.sizes, portable)
        if engine.wiring.resets:
            self._start = self._start.after_hardware_reset()
        self.coverage = Coverage()

    def run(self, sequences: int) -> str | None:
        """What went wrong, if anything did."""
        if not (mismatch := self._find(sequences)):
            return None
        again = self._replay(mismatch.steps, self._start)
        mismatch = self._shortest(again) if again else mismatch
        count = len(mismatch.steps)
        since = "a hardware reset" if self._engine.wiring.resets else "RESET"
        lines = [
            f"After {since}, send:\n",
            *(f"{number:3}  {step}" for number, step in enumerate(mismatch.steps, 1)),
            f"\nIn frame {count}, {mismatch.detail}.",
        ]
        if not again:
            lines.append("It went right when sent again, so suspect timing or the link.")
        elif not self._replay(mismatch.steps, replace(self._start, portable=True)):
            lines.append("The original engine also differs here. --portable keeps out of that.")
        return "\n".join(lines)

    def _begin(self, start: State) -> Dialogue:
        link = self._engine.connect(self._seed)
        return Dialogue(link, start, self._engine.polls, self.coverage)

    def _find(self, sequences: int) -> Mismatch | None:
        found: list[Mismatch] = []
        limit = math.inf

        def begin() -> Dialogue:
            nonlocal limit
            if found:
                limit = min(limit, self.coverage.frames + _SHRINKING_FRAMES)
            if self.coverage.frames > limit:
                raise _Enough
            self.coverage.sequences += 1
            return self._begin(self._start)

        settings = hypothesis.settings(
            max_examples=sequences,
            stateful_step_count=8,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        machine = hypothesis.seed(self._seed)(host(self._engine.sizes, begin, found.append))
        try:
            run_state_machine_as_test(machine, settings=settings)  # type: ignore[no-untyped-call]
        except (Mismatch, Flaky, _Enough):
            if not found:
                raise
        return min(found, key=lambda each: sum(len(s.mosi) for s in each.steps), default=None)

    def _replay(self, steps: Sequence[Step], start: State) -> Mismatch | None:
        dialogue = self._begin(start)
        with closing(dialogue.link), suppress(Undefined):
            try:
                for step in steps:
                    dialogue.send(step)
            except Mismatch as mismatch:
                return mismatch
        return None

    def _shortest(self, mismatch: Mismatch) -> Mismatch:
        """Delete frames, many at a time and then one, until none can go."""
        while True:
            before = len(mismatch.steps)
            for size in 16, 4, 2, 1:
                for start in reversed(range(0, len(mismatch.steps), size // 4 or 1)):
                    if start + size <= len(steps := mismatch.steps):
                        rest = steps[:start] + steps[start + size :]
                        mismatch = self._replay(rest, self._start) or mismatch
            if len(mismatch.steps) == before:
                return mismatch
