"""Compare targets on generated networks, and shrink the first that fails."""

from argparse import ArgumentParser, Namespace

from ...diagnose.fuzz import SECONDS, fuzz
from .. import options, outcome


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_targets(parser)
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
    options.add_timeout(parser)
    options.add_reports(parser)
    options.add_json_and_html(parser)


def run(arguments: Namespace) -> int:
    names = "seconds", "networks", "seed", "arithmetic", "operators", "overflow", "model"
    chosen = {name: getattr(arguments, name) for name in ("targets", *names, "timeout", "reports")}
    return outcome.report(arguments, lambda progress: fuzz(progress=progress.advance, **chosen))
