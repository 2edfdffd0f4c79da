"""Fuzz mechanical mutants, and hold each cause that is named against fresh inputs."""

import argparse
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from mutating import Mutant, sample
from planting import Copy, add_options, scratch_copy

import firstbyte
from firstbyte import Target
from firstbyte.diagnose import saved
from firstbyte.diagnose.case import Case
from firstbyte.diagnose.causes.faults import known_faults
from firstbyte.diagnose.causes.matching import replayed
from firstbyte.diagnose.causes.scene import Scene
from firstbyte.reference import find_arithmetic
from firstbyte.reference.arithmetic import WEIGHTED
from firstbyte.report.words import table

COUNTS = {"c": 150, "rtl": 70}
"""Of mutants that compile."""
NETWORKS, TIMEOUT, FRESH_INPUTS = 2000, 5.0, 200
SURVIVORS = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text("utf-8"))
OUTCOMES = "named", "unexplained", "broke down", "misnamed", *SURVIVORS, "survived"


def judge(mutant: Mutant, name: str, copy: Copy, seed: int) -> tuple[str, str] | None:
    """An outcome and its details, or None if the mutant does not compile."""
    (target,) = copy.targets([name])
    try:
        target.build()
    except firstbyte.FirstbyteError:
        return None
    result = firstbyte.fuzz(
        ["ref", target],
        networks=NETWORKS,
        seed=seed,
        operators=WEIGHTED if name == "rtl" else None,
        timeout=TIMEOUT,
        reports=copy.folder / "reports",
    )
    if result:
        return next((kind for kind in SURVIVORS if mutant.name in SURVIVORS[kind]), "survived"), ""
    (pair,) = result.pairs
    assert result.fuzzing
    causes = [cause.id for cause in pair.causes if cause.bytes_reproduced]
    details = " ".join([f"after {result.fuzzing.networks}", *(cause.id for cause in pair.causes)])
    if not causes:
        return "unexplained" if pair.verdict == "diverged" else "broke down", details
    assert pair.shrunk
    case = saved.read(Path(str(pair.shrunk.path)))
    return "named" if set(causes) <= reproducing(target, case) else "misnamed", details


def reproducing(target: Target, found: saved.SavedCase) -> set[str]:
    """The faults that give the target's bytes on new inputs to the saved layer."""
    model, stage, arithmetic = found.case.model, found.manifest.layer, found.manifest.arithmetic
    inputs = firstbyte.load_inputs(model, random=FRESH_INPUTS, seed=12345)
    inputs = {name: np.concatenate([found.case.inputs[name], inputs[name]]) for name in inputs}
    codes = Case(model, inputs).reference(arithmetic)
    scene = Scene(model, stage, find_arithmetic(arithmetic), codes)
    actual = firstbyte.run(model, inputs, target=target, arithmetic=arithmetic)[stage]
    replays = ((fault.id, replayed(fault, scene)) for fault in known_faults(scene))
    return {id for id, codes in replays if codes is not None and np.array_equal(codes, actual)}


def outcomes(name: str, copy: Copy, pattern: str, seed: int) -> Iterator[str]:
    for mutant in sample(copy.folder, name, seed=0):
        if re.search(pattern, mutant.name):
            with copy.rewritten(mutant.file, mutant.text):
                judged = judge(mutant, name, copy, seed)
            outcome, details = judged or ("no build", "")
            print(f"{outcome:11} {mutant.name}  {details}", flush=True)
            if judged:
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
