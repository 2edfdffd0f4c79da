"""What a long run shows on standard error while it goes."""

import sys
import time
from collections.abc import Iterator
from typing import Any, Self

from ..compare import Result
from .words import place

QUIET_SECONDS = 1.0


class Progress:
    """A bar, and each finding as it is met. A run that ends within a second shows neither."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._bar: Any = None
        self._told: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
            if not sys.stderr.isatty():
                print(file=sys.stderr)

    def __call__(self, result: Result) -> None:
        if self.advance(result.inputs_run, result.inputs):
            for line in _findings(result):
                if line not in self._told:
                    self._told.add(line)
                    self._bar.write(line, file=sys.stderr)

    def advance(self, done: int, total: int) -> bool:
        """Returns whether the run is a long one, with more to come."""
        if done == total or time.monotonic() - self._start < QUIET_SECONDS:
            return False
        if self._bar is None:
            from tqdm import tqdm  # a short run need not pay for this import

            interval = 0.2 if sys.stderr.isatty() else 10  # a log needs few updates
            self._bar = tqdm(
                total=total, initial=done, unit=" inputs", leave=False, mininterval=interval
            )
        self._bar.update(done - self._bar.n)
        return True


def _findings(result: Result) -> Iterator[str]:
    for target in result.targets:
        if target.failure:
            yield target.failure.sentence(target.name)
    diverged = [(pair, pair.first) for pair in result.pairs if pair.first]
    for suspect in result.suspects or [pair.b for pair, _ in diverged[:1]]:
        for pair, first in [each for each in diverged if suspect in (each[0].a, each[0].b)][:1]:
            yield f"so far: {pair.a} and {pair.b} first differ at {place(first)}"
