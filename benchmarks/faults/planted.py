"""Plant each fault of the catalogue, look for it as a user would, and score what is reported."""

import argparse
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

from planting import LADDERS, ROUNDING_KINDS, Copy, Planted, add_options, catalogue, scratch_copy

import firstbyte
from firstbyte.compare.entrants import Targets
from firstbyte.diagnose import saved
from firstbyte.report.words import table

NETWORKS, GOLDEN_IMAGES = 3000, 10


class Score(NamedTuple):
    found: bool
    placed: bool
    """In the right target, and in a layer that runs the faulty code."""
    causes: list[str]
    layers: int
    macs: int
    networks: int


def hunt(fault: Planted, copy: Copy, seed: int = 0) -> Score:
    result = firstbyte.fuzz(
        ["ref", *copy.targets(LADDERS[fault.target])],
        networks=NETWORKS,
        seed=seed,
        arithmetic=fault.arithmetic,
        reports=copy.folder / "reports",
    )
    assert result.fuzzing
    pair = next(each for each in result.pairs if (each.a, each.b) == ("ref", fault.target))
    if not (pair.shrunk and pair.shrunk.path):
        return Score(not result, False, [], 0, 0, result.fuzzing.networks)
    case = saved.read(Path(pair.shrunk.path))
    operators = {layer.name: layer.op for layer in case.case.model.layers}
    operator = operators.get(case.manifest.layer, "class")
    placed = result.suspects == [fault.target] and fault.strikes(operator)
    causes = [cause.id for cause in pair.causes]
    return Score(True, placed, causes, len(operators), pair.shrunk.macs, result.fuzzing.networks)


def naming(fault: Planted, score: Score) -> str:
    if score.causes == ([fault.cause] if fault.cause else []):
        return "right"
    return "listed" if fault.cause in score.causes else "wrong" if score.causes else "unexplained"


class Row(NamedTuple):
    fault: Planted
    score: Score
    golden: bool
    wall: float
    cpu: float


def measure(fault: Planted, copy: Copy, seed: int) -> Row:
    """In a new process, so that starting Python and compiling the edit are timed too."""
    with copy.edited(fault.file, fault.edits):
        wall, cpu = time.monotonic(), sum(os.times()[2:4])
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            score = process.submit(hunt, fault, copy, seed).result()
        wall, cpu = time.monotonic() - wall, sum(os.times()[2:4]) - cpu
        return Row(fault, score, not passes_golden(copy, fault.target), wall, cpu)


def passes_golden(copy: Copy, target: str) -> bool:
    images = firstbyte.load_inputs(firstbyte.load("fashion_cnn"))["input"][:GOLDEN_IMAGES]
    targets: Targets = ["ref", *copy.targets([target])]
    return bool(firstbyte.check("fashion_cnn", images, targets=targets, shrink=False))


def line(row: Row) -> str:
    fault, score = row.fault, row.score
    outcome = naming(fault, score) if score.placed else "misplaced" if score.found else "missed"
    return (
        f"{fault.target:6} {fault.name:57} {outcome:11} {'golden' * row.golden:6} "
        f"{score.networks:4} networks {score.macs:5} MACs {row.cpu:4.1f} s  "
    ) + " ".join(score.causes)


def totals(title: str, rows: Sequence[Row]) -> list[str]:
    namings = [naming(row.fault, row.score) for row in rows]
    counts = [
        len(rows),
        sum(row.golden for row in rows),
        sum(row.score.found for row in rows),
        sum(row.score.placed for row in rows),
        *map(namings.count, ["right", "listed", "unexplained", "wrong"]),
    ]
    times = median(row.cpu for row in rows), median(row.wall for row in rows)
    return [title, *map(str, counts), *(f"{each:.1f}" for each in times)]


def summary(rows: Sequence[Row]) -> list[str]:
    faults = [row for row in rows if row.fault.cause]
    groups = {name: [row for row in faults if row.fault.target == name] for name in LADDERS}
    groups |= {"all": faults, "corruption": [row for row in rows if not row.fault.cause]}
    heads = "", "faults", "golden", "found", "placed", "right", "listed", "unexplained", "wrong"
    lines = table([[*heads, "CPU s", "wall s"], *(totals(*g) for g in groups.items() if g[1])])
    rounding = [row.score for row in rows if row.fault.kind in ROUNDING_KINDS]
    small = sum(score.layers == 1 and score.macs <= 2 for score in rounding)
    return [*lines, f"{small} of {len(rounding)} rounding faults shrink to 1 layer and 2 MACs."]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, "a fault's target, kind and name")
    arguments = parser.parse_args()
    chosen = [
        each
        for each in catalogue()
        if re.search(arguments.pattern, f"{each.target} {each.kind} {each.name}")
    ]
    rows = []
    with scratch_copy(arguments.cache) as copy:
        for target in dict.fromkeys(fault.target for fault in chosen):
            assert passes_golden(copy, target), f"{target} is faulty before anything is planted"
        for fault in chosen:
            rows.append(measure(fault, copy, arguments.seed))
            print(line(rows[-1]), flush=True)
    print("", *summary(rows), sep="\n")


if __name__ == "__main__":
    main()
