"""What a long run shows on standard error while it goes."""

import sys
import time
from collections.abc import Iterator
from typing import Any, Self

from ..compare import Result
from .findings import telling_pairs
from .words import place

QUIET_SECONDS, LOG_SECONDS = 1.0, 10.0


class Progress:
    """A bar, or a line now and then in a log, and each finding as it is met."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._logged = self._start - LOG_SECONDS
        self._bar: Any = None
        self._told: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def __call__(self, result: Result) -> None:
        if self.advance(result.inputs_run, result.inputs):
            for line in _findings(result):
                if line not in self._told:
                    self._told.add(line)
                    self._bar.write(line, file=sys.stderr)

    def advance(self, done: int, total: int, unit: str = "inputs") -> bool:
        """Returns whether the run is a long one, with more to come. A short one shows nothing."""
        now = time.monotonic()
        if done == total or now - self._start < QUIET_SECONDS:
            return False
        if self._bar is None:
            from tqdm import tqdm  # a short run need not pay for this import

            self._bar = tqdm(total=total, initial=done, unit=f" {unit}", leave=False, disable=None)
        if not self._bar.disable:
            self._bar.update(done - self._bar.n)
        elif now - self._logged >= LOG_SECONDS:
            self._logged = now
            print(f"{done:,} of {total:,} {unit}", file=sys.stderr)
        return True


def _findings(result: Result) -> Iterator[str]:
    for target in result.targets:
        if target.failure:
            yield target.failure.sentence(target.name)
    for pair in telling_pairs(result, result.pairs):
        assert pair.first
        yield f"so far: {pair.a} and {pair.b} first differ at {place(pair.first)}"
