"""Run a model on several targets, and find where each pair first differs."""

from argparse import ArgumentParser, Namespace

from ...compare import Interrupted
from ...compare.entrants import DEFAULT_TARGETS
from ...diagnose import check
from ...errors import FirstbyteError
from ...report import Progress, to_json, to_text
from ...report.json import error_json
from .. import options

_STATUS = {
    "equal": options.EQUAL,
    "diverged": options.DIFFERENT,
    "failed": options.DIFFERENT,
    "incomplete": options.NOT_CHECKED,
}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--targets",
        default=",".join(DEFAULT_TARGETS),
        metavar="A,B",
        help="see `firstbyte targets` (default: %(default)s)",
    )
    options.add_run_options(parser)
    parser.add_argument("--layers", metavar="A,B", help="compare only these layers")
    parser.add_argument(
        "--isolate",
        action="store_true",
        help="feed each layer the reference's input, to find every faulty layer",
    )
    parser.add_argument(
        "--fail-fast", action="store_true", help="stop at the first input that diverges"
    )
    parser.add_argument(
        "--jobs", type=int, default=1, metavar="N", help="run N copies of each target"
    )
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    options.claim_json(arguments, error_json("The check did not finish."))
    try:
        with Progress() as progress:
            result = check(
                arguments.model,
                targets=arguments.targets,
                layers=arguments.layers,
                isolate=arguments.isolate,
                fail_fast=arguments.fail_fast,
                jobs=arguments.jobs,
                progress=progress,
                **options.run_options(arguments),
            )
    except Interrupted as interruption:
        result = interruption.result
    except FirstbyteError as error:
        options.write_json(arguments, error_json(str(error)))
        raise
    try:
        options.write_json(arguments, to_json(result))
    finally:
        print(to_text(result))
    return _STATUS[result.verdict]
