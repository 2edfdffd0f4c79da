"""What the benchmarks share."""

import os
import sys
import time
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import TypeVar

K = TypeVar("K", bound=Hashable)

_CORES = sorted(os.sched_getaffinity(0))


def use_cores(count: int) -> None:
    """Workers inherit the choice."""
    os.sched_setaffinity(0, _CORES[:count])


def fastest(contenders: Mapping[K, Callable[[], object]], rounds: int) -> dict[K, float]:
    """Each one's best time in seconds. They take turns, so that a busy spell hits all alike."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for key, run in contenders.items():
            start = time.perf_counter()
            run()
            best[key] = min(best[key], time.perf_counter() - start)
    return best


def corpus() -> Path:
    if not os.environ.get("FIRSTBYTE_CORPUS"):
        print("Skipped: FIRSTBYTE_CORPUS does not name a folder of models.")
        sys.exit()
    return Path(os.environ["FIRSTBYTE_CORPUS"])
