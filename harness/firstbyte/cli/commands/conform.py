"""Hold an SPI engine to its protocol, with generated command sequences."""

from argparse import ArgumentParser, Namespace

from ...diagnose.conformance import SEQUENCES, conform
from ...errors import TargetFailure
from ...report.words import count
from .. import options


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help='spi, or one of kind = "spi"')
    parser.add_argument(
        "--sequences", type=int, default=SEQUENCES, metavar="N", help="default: %(default)s"
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="S", help="for the sequences and RTL power-on state"
    )
    parser.add_argument(
        "--portable", action="store_true", help="keep out of all in which the original differs"
    )


def run(arguments: Namespace) -> int:
    settings = {name: getattr(arguments, name) for name in ("sequences", "seed", "portable")}
    try:
        covered = conform(arguments.target, **settings)
    except TargetFailure as failure:
        print(failure)
        return options.DIFFERENT
    print(
        f"{arguments.target} keeps to the protocol{', used portably,' * arguments.portable} in "
        f"{count(covered.sequences, 'sequence')}: {count(covered.frames, 'frame')} and "
        f"{count(covered.runs, 'run')}, {covered.faults:,} of them of faulty graphs."
    )
    return options.EQUAL
