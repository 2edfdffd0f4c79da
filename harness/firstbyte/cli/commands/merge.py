"""Join the JSON of several runs, or of a check's shards, into one page and one exit status."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...errors import FirstbyteError
from ...report.merge import merge
from .. import options, outcome


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "cells",
        nargs="+",
        type=Path,
        metavar="JSON",
        help="name every file that you expect: one that is not there shows as missing",
    )
    options.add_json_and_html(parser)


def run(arguments: Namespace) -> int:
    for path in filter(None, [arguments.json, arguments.html]):
        if path.resolve() in map(Path.resolve, arguments.cells):
            raise FirstbyteError(f"{path} is to be merged, and would be overwritten.")
    return outcome.conclude(arguments, lambda: merge(arguments.cells))
