"""Which of the run's inputs each of a dump's cases stands for."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ....errors import FirstbyteError
from ....formats.dumps import Case, Dump
from ....formats.inputs import Inputs
from ....model import Array

Held = Callable[[Case], Mapping[str, Array]]
"""A case's inputs, if it holds them."""


def match(dump: Dump, inputs: Inputs, held: Held, path: Path) -> dict[str, Case]:
    """The cases, by the names that the run knows them by."""
    names = [*map(inputs.name, range(inputs.count))]
    cases = {case.name: case for case in dump.cases}
    numbers = [case.number for case in dump.cases if case.number is not None]
    if sorted(numbers) == [*range(1, len(names) + 1)] and len(numbers) == len(cases):
        counted = {
            names[number - 1]: case for number, case in zip(numbers, dump.cases, strict=True)
        }
        return _by_content(dump, inputs, held) or counted
    if cases.keys() <= set(names):
        return cases
    if dump.single and len(names) == 1:
        return {names[0]: dump.cases[0]}
    if found := _by_content(dump, inputs, held):
        return found
    if len(numbers) == len(cases):
        known = dict(enumerate(names))
        return {
            known.get(n, f"case {n}"): case for n, case in zip(numbers, dump.cases, strict=True)
        }
    if not cases.keys().isdisjoint(names):
        return cases
    if (counts := [*map(_count, cases)]) == [*map(_count, names)] and None not in counts:
        return dict(zip(names, dump.cases, strict=True))
    raise FirstbyteError(
        f"{path} holds one case, and there are {len(names):,} inputs. "
        "Name its input alone with --inputs."
        if dump.single
        else f"{path} has cases such as {dump.cases[0].name}, but the inputs have names such "
        f"as {names[0]}. Cases are matched to inputs by name."
    )


def other_matchings(dump: Dump, names: list[str]) -> Iterator[tuple[str, dict[str, Case]]]:
    """How else numbered cases might stand for the inputs of these names."""
    numbered = {case.number: case for case in dump.cases}
    for words, order, first in (
        ("its cases are counted from 1", names, 1),
        ("it ran the inputs in alphabetical order", sorted(names), 0),
    ):
        if cases := {name: numbered[n] for n, name in enumerate(order, first) if n in numbered}:
            yield words, cases


def _by_content(dump: Dump, inputs: Inputs, held: Held) -> dict[str, Case]:
    """By the inputs that the cases hold, if that places every case or every input."""
    waiting: defaultdict[bytes, list[Case]] = defaultdict(list)
    for case in reversed(dump.cases):
        with suppress(FirstbyteError):
            if codes := held(case):
                waiting[_digest(codes)].append(case)
    found = {}
    for index in range(inputs.count if waiting else 0):
        if same := waiting.get(_digest(inputs.read(index, index + 1))):
            found[inputs.name(index)] = same.pop()
    if len(found) not in (len(dump.cases), inputs.count):
        return {}
    left = (case for cases in waiting.values() for case in cases)
    return {f"case {c.name}" if c.name in found else c.name: c for c in left} | found


def _digest(codes: Mapping[str, Array]) -> bytes:
    return hashlib.sha256(b"".join(codes[name].tobytes() for name in sorted(codes))).digest()


def _count(name: str) -> int | None:
    """The number in a name such as case_7 or img_007."""
    found = re.fullmatch(r"[^0-9]*([0-9]{1,9})", name)
    return int(found[1]) if found else None
