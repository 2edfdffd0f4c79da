"""A result as a few lines for the terminal."""

from ..compare.matrix import Matrix
from ..compare.result import Pair, Result
from .circumstances import how_it_ran
from .findings import what_was_found
from .verdict import headline, status, summary, tally
from .words import LONG_NAME, table, titled


def to_text(result: Result | Matrix, pair: Pair | None = None) -> str:
    """The whole result, or only what bears on one pair."""
    if isinstance(result, Matrix):
        rows = [(cell.name, status(cell), summary(cell)) for cell in result.cells]
        return "\n".join([tally(result), "", *table(rows)])
    pairs = [pair] if pair else result.pairs
    names = {name for each in pairs for name in (each.a, each.b)}
    targets = [target for target in result.targets if target.name in names]
    sections = [*what_was_found(result, targets, pairs), *how_it_ran(result, targets, pairs)]
    dumps = [name for name in names if name.startswith("dump:")]
    if len(dumps) == 1 and len(dumps[0]) > LONG_NAME:  # one mention of a long path is enough
        sections = [(t, [s.replace(dumps[0], "dump") for s in lines]) for t, lines in sections]
    return "\n".join([headline(result, targets, pairs), "", *titled(sections)])
