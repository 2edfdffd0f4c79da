"""Compare two dumps, or targets with their model built in, without a model."""

from argparse import ArgumentParser, Namespace

from ...compare.diff import diff
from .. import options, outcome


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a dump's path, or a target of firstbyte.toml")
    parser.add_argument("b", metavar="B", help="another")
    parser.add_argument(
        "--layers",
        metavar="LIST|FILE",
        help="in running order, as in conv1:28x28x32:int12,pool1 (default: what the dumps tell)",
    )
    options.add_inputs(parser)
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="as for check")
    options.add_json_and_html(parser)


def run(arguments: Namespace) -> int:
    return outcome.report(
        arguments,
        lambda progress: diff(
            arguments.a,
            arguments.b,
            arguments.layers,
            timeout=arguments.timeout,
            progress=progress,
            **options.input_options(arguments),
        ),
    )
