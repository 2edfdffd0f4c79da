"""Run a saved case again."""

from argparse import ArgumentParser, Namespace

from ...diagnose.replay import replay
from .. import options, outcome


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("case", metavar="CASE", help="a folder that `check` or `fuzz` saved")
    parser.add_argument("--targets", metavar="A,B", help="in place of the case's own two")
    options.add_timeout(parser)
    options.add_json_and_html(parser)


def run(arguments: Namespace) -> int:
    return outcome.report(
        arguments, lambda _: replay(arguments.case, arguments.targets, timeout=arguments.timeout)
    )
