"""Run generated networks on mechanical mutants, and hold each named cause against fresh inputs."""

import argparse
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from mutating import sample
from planting import Copy, add_options, scratch_copy

import firstbyte
from firstbyte import Model, Target, strategies
from firstbyte.compare.result import Cause
from firstbyte.diagnose.case import Case, model_of, side_by_side
from firstbyte.diagnose.causes.faults import known_faults
from firstbyte.diagnose.causes.matching import replayed
from firstbyte.diagnose.causes.scene import Scene
from firstbyte.diagnose.fuzz.source import Source
from firstbyte.diagnose.fuzz.track import PARTS
from firstbyte.reference import find_arithmetic
from firstbyte.reference.arithmetic import WEIGHTED
from firstbyte.report.words import table
from firstbyte.target.pool import Pool
from firstbyte_targets.c import Firmware

COUNTS = {"c": 150, "rtl": 70}
"""Of mutants that compile."""
TURNS = {"c": 200, "rtl": 50}
TIMEOUT, FRESH_INPUTS = 5.0, 32
SURVIVORS = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text("utf-8"))
OUTCOMES = "named", "unexplained", "broke down", "misnamed", *SURVIVORS, "survived"


@cache
def networks(name: str, turn: int, seed: int) -> Case:
    """As in one turn of `fuzz`, but drawn once for all the mutants."""
    arithmetics = list(Firmware.arithmetics)
    operators = WEIGHTED if name == "rtl" else None
    arithmetic = arithmetics[turn % len(arithmetics)]
    source = Source(strategies.cases("c", arithmetic=arithmetic, operators=operators))
    drawn = (source.draw(f"{seed}.{turn}.{part}") for part in range(PARTS))
    return side_by_side([case for case in drawn if case])


def judge(target: Target, seed: int) -> tuple[str, str]:
    """An outcome, and its details."""
    with Pool() as pool:
        try:
            pool.build(target)
        except firstbyte.FirstbyteError:
            return "no build", ""
        for turn in range(TURNS[target.name]):
            case = networks(target.name, turn, seed)
            result = firstbyte.check(
                *case, targets=["ref", target], timeout=TIMEOUT, shrink=False, pool=pool
            )
            if result.suspects:
                break
        else:
            return "survived", ""
    (pair,) = result.pairs
    details = " ".join([f"turn {turn}", *(cause.id for cause in pair.causes)])
    if named := [cause for cause in pair.causes if cause.bytes_reproduced]:
        true = all(reproduces(cause, case.model, target) for cause in named)
        return "named" if true else "misnamed", details
    return "unexplained" if pair.pattern else "broke down", details


def reproduces(cause: Cause, model: Model, target: Target) -> bool:
    """Whether the fault gives the target's bytes on inputs to that layer that no probe used."""
    layer = next(each for each in model.layers if each.name == cause.layer)
    model = model_of([layer], model.name, model.arithmetic)
    case = Case(model, firstbyte.load_inputs(model, random=FRESH_INPUTS, seed=12345))
    arithmetic = find_arithmetic(model.arithmetic)
    scene = Scene(model, layer.name, arithmetic, case.reference(arithmetic.name))
    actual = firstbyte.run(*case, target=target)[layer.name]
    forms = (f for f in known_faults(scene) if (f.id, f.finding) == (cause.id, cause.finding))
    replays = (replayed(fault, scene) for fault in forms)
    return any(codes is not None and np.array_equal(codes, actual) for codes in replays)


def outcomes(name: str, copy: Copy, pattern: str, seed: int) -> Iterator[str]:
    for mutant in sample(copy.folder, name, seed=0):
        if re.search(pattern, mutant.name):
            with copy.rewritten(mutant.file, mutant.text):
                outcome, details = judge(copy.targets([name])[0], seed)
            if outcome == "survived":
                outcome = next((k for k in SURVIVORS if mutant.name in SURVIVORS[k]), outcome)
            print(f"{outcome:11} {mutant.name}  {details}", flush=True)
            if outcome != "no build":
                yield outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, "a mutant's file and line")
    arguments = parser.parse_args()
    rows = [["", "mutants", *OUTCOMES]]
    with scratch_copy(arguments.cache) as copy:
        for name, most in COUNTS.items():
            counts = Counter(islice(outcomes(name, copy, arguments.pattern, arguments.seed), most))
            rows.append([name, str(counts.total()), *(str(counts[each]) for each in OUTCOMES)])
    print("", *table(rows), sep="\n")


if __name__ == "__main__":
    main()
