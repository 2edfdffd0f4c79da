"""Say exactly where two arithmetics differ on a model, or that they never do."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...diagnose.versus import versus
from ...formats import config
from ...report import to_json
from ...report.versus import versus_text
from .. import options


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("a", metavar="A", help="an arithmetic")
    parser.add_argument("b", metavar="B", help="another")
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    options.claim_json(arguments, "")
    config.add_extensions(Path())
    found = versus(arguments.model, arguments.a, arguments.b)
    options.write_json(arguments, to_json(found))
    print(versus_text(found))
    return 0
