"""Finding a sequence that an engine answers wrongly, and shrinking it to the fewest frames."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

import hypothesis
from hypothesis.errors import Flaky
from hypothesis.stateful import run_state_machine_as_test

from ...spi.behaviour import State
from ...spi.protocol import Op
from ...spi.runs import Undefined
from ...target.adapters.spi import SpiEngine
from .dialogue import Coverage, Dialogue, Mismatch, Step
from .machine import host

_SHRINKING_FRAMES = 10_000
"""Hypothesis may send this many to simplify a failure. Deleting frames then does the rest."""


class _Enough(BaseException):
    """No Exception, which Hypothesis would take for one more failure."""


class Search:
    def __init__(self, engine: SpiEngine, seed: int) -> None:
        self._engine, self._seed = engine, seed
        self.coverage = Coverage()

    def run(self, sequences: int, portable: bool) -> str | None:
        """What went wrong, if anything did. Portable use is tried first, since it matters most."""
        later = 0 if portable else sequences // 2
        basic = self._find(sequences - later, portable=True)
        if not (mismatch := basic or (self._find(later, portable=False) if later else None)):
            return None
        if again := self._replay(mismatch.steps, portable):
            mismatch = self._shortest(again, portable)
        lines = [
            f"After {'a hardware reset' if self._engine.wiring.resets else 'RESET'}, send:\n",
            *(f"{number:3}  {step}" for number, step in enumerate(mismatch.steps, 1)),
            f"\nIn frame {len(mismatch.steps)}, {mismatch.detail}.",
        ]
        if not again:
            lines.append("It went right when sent again, so suspect timing or the link.")
        elif not (basic or self._replay(mismatch.steps, portable=True)):
            lines.append("The original engine also differs here. --portable keeps out of that.")
        return "\n".join(lines)

    def _begin(self, portable: bool) -> Dialogue:
        engine, state = self._engine, State(self._engine.sizes, portable)
        start = state.after_hardware_reset() if engine.wiring.resets else state
        return Dialogue(engine.connect(self._seed), start, engine.polls, self.coverage)

    def _find(self, sequences: int, portable: bool) -> Mismatch | None:
        found: list[Mismatch] = []
        limit = math.inf

        def begin() -> Dialogue:
            nonlocal limit
            if found:
                limit = min(limit, self.coverage.frames + _SHRINKING_FRAMES)
            if self.coverage.frames > limit:
                raise _Enough
            self.coverage.sequences += 1
            return self._begin(portable)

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
        seeded = hypothesis.seed(2 * self._seed + portable)
        try:
            machine = seeded(host(self._engine.sizes, begin, found.append))
            run_state_machine_as_test(machine, settings=settings)
        except (Mismatch, Flaky, _Enough):
            if not found:
                raise
        return min(found, key=lambda each: sum(len(s.mosi) for s in each.steps), default=None)

    def _replay(self, steps: Sequence[Step], portable: bool) -> Mismatch | None:
        dialogue = self._begin(portable)
        with closing(dialogue.link), suppress(Undefined):
            try:
                for step in steps:
                    dialogue.send(step)
            except Mismatch as mismatch:
                return mismatch
        return None

    def _shortest(self, mismatch: Mismatch, portable: bool) -> Mismatch:
        replays = (self._replay(steps, portable) for steps in _simpler(mismatch.steps))
        simpler = next(filter(None, replays), None)
        return self._shortest(simpler, portable) if simpler else mismatch


def _simpler(steps: list[Step]) -> Iterator[list[Step]]:
    """With frames deleted, many and then few; then with a plainer frame, which may free others."""
    for size in 64, 16, 8, 4, 2, 1:
        for start in range(0, len(steps) - size, size // 4 or 1):
            yield steps[:start] + steps[start + size :]
    for k, step in enumerate(steps):
        if step.stray_bits:
            yield [*steps[:k], step._replace(stray_bits=0), *steps[k + 1 :]]
        if step.mosi and step.mosi[0] in (Op.RUN_NETWORK, Op.SET_BASE):
            for lower in range(min(step.mosi[-1], 2)):
                changed = step._replace(mosi=step.mosi[:-1] + bytes([lower]))
                yield [*steps[:k], changed, *steps[k + 1 :]]
