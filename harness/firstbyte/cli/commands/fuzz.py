"""Compare targets on generated networks, and shrink the first that fails."""

from argparse import ArgumentParser, Namespace

from ...compare.entrants import DEFAULT_TARGETS
from ...diagnose.fuzz import SECONDS, fuzz
from ...diagnose.shrink import REPORTS
from .. import options, outcome


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--targets",
        default=",".join(DEFAULT_TARGETS),
        metavar="A,B",
        help="see `firstbyte targets` (default: %(default)s)",
    )
    add(
        "--seconds",
        type=float,
        metavar="N",
        help=f"how long, after building (default: {SECONDS:g})",
    )
    add("--networks", type=int, metavar="N", help="stop after so many, however long they take")
    add("--seed", type=int, default=0, metavar="S", help="it fixes the sequence of networks")
    add("--arithmetic", metavar="NAME", help="only this one (default: all that the targets share)")
    add("--operators", metavar="A,B", help="only these (default: all that the targets share)")
    add(
        "--no-overflow",
        dest="overflow",
        action="store_false",
        help="keep every accumulator within 32 bits, before and after its left shift",
    )
    add("--model", metavar="MODEL", help="generate only inputs, for this model")
    add("--timeout", type=float, metavar="SECONDS", help="as in `firstbyte check`")
    add("--reports", default=REPORTS, metavar="DIR", help="for saved cases (default: %(default)s)")
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    names = "seconds", "networks", "seed", "arithmetic", "operators", "overflow", "model"
    chosen = {name: getattr(arguments, name) for name in ("targets", *names, "timeout", "reports")}
    return outcome.report(arguments, lambda progress: fuzz(progress=progress.advance, **chosen))
