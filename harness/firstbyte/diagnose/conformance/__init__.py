"""Holding an SPI engine to the protocol, frame by frame, against the behavioural model."""

from ...compare.entrants import TargetSource, resolve
from ...errors import FirstbyteError, TargetFailure, about
from .dialogue import Coverage

SEQUENCES = 100


def conform(
    target: TargetSource = "spi",
    *,
    sequences: int = SEQUENCES,
    seed: int = 0,
    portable: bool = False,
) -> Coverage:
    """Send generated command sequences, and raise TargetFailure at the first wrong answer.

    With `portable` they keep out of all in which the original engine differs.
    """
    __tracebackhide__ = True
    from ...target.adapters.spi import SpiEngine
    from .search import Search  # Hypothesis is slow to import

    named = resolve(target)
    if not isinstance(engine := named.target, SpiEngine):
        raise FirstbyteError(f'{named.label} is no SPI engine. Name spi, or one of kind = "spi".')
    if sequences < 1:
        raise FirstbyteError(f"The number of sequences must be 1 or more, not {sequences}.")
    with about(f"{named.label} cannot be built"):
        engine.wiring.build()
    search = Search(engine, seed)
    if finding := search.run(sequences, portable):
        raise TargetFailure(f"{named.label} breaks the protocol. {finding}")
    if not search.coverage.runs:
        raise FirstbyteError("No sequence ran a network, so little was tested. Ask for more.")
    return search.coverage
