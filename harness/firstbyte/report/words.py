"""Small pieces of English, and aligned columns."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from ..compare.result import Divergence
from ..model import CLASS

LONG_NAME = 24

Section = tuple[str, Sequence[str]]
"""A title, and its lines."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def brief(name: str) -> str:
    """For a tight place. A long name is a dump's, whose path ends in what tells it apart."""
    return name if len(name) <= LONG_NAME else f"…{name[-LONG_NAME + 4 :]}"


def series(words: Iterable[str], most: int = 8) -> str:
    """As in "a, b and c"."""
    items = list(words)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def place(first: Divergence) -> str:
    if first.layer == CLASS:
        return f"{first.input}, the class picked"
    if first.element:
        index = first.element
    elif len(first.index) == 3:
        index = "row {}, column {}, channel {}".format(*first.index)
    else:
        index = f"index {', '.join(map(str, first.index))}"
    return f"{first.input}, {first.layer}, byte {first.offset} ({index})"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """A row's last cell may run on, and does not widen its column."""
    columns = zip_longest(*(row[:-1] for row in rows), fillvalue="")
    widths = [max(map(len, column)) for column in columns]
    return ["  ".join([*map(str.ljust, row[:-1], widths), row[-1]]).rstrip() for row in rows]


def titled(sections: Iterable[tuple[str, Iterable[str]]]) -> list[str]:
    """Each section's lines, with its title beside the first."""
    return table(
        [("" if i else title, line) for title, lines in sections for i, line in enumerate(lines)]
    )


def share(fraction: float) -> str:
    """A percentage that is 0% or 100% only if it is exactly that."""
    if fraction in (0, 1):
        return f"{fraction:.0%}"
    if not 0.0001 <= fraction <= 0.9999:
        return "<0.01%" if fraction < 0.5 else ">99.99%"
    return f"{fraction:.{1 if 0.01 <= fraction <= 0.99 else 2}%}"
