"""Compare targets on generated networks, and shrink the first that fails."""

from argparse import ArgumentParser, Namespace

from ...compare.entrants import DEFAULT_TARGETS, split_names
from ...diagnose.fuzz import fuzz
from .. import options, outcome


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--targets", default=",".join(DEFAULT_TARGETS), metavar="A,B")
    parser.add_argument("--seconds", type=float, default=10, metavar="N")
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    parser.add_argument("--arithmetic", metavar="NAME")
    parser.add_argument("--operators", type=split_names, metavar="A,B")
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    names = "targets", "seconds", "seed", "arithmetic", "operators"
    return outcome.report(arguments, lambda _: fuzz(**{n: getattr(arguments, n) for n in names}))
