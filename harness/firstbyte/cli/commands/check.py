"""Run a model on several targets, and find where each pair first differs."""

from argparse import ArgumentParser, Namespace

from ...diagnose import check
from .. import options, outcome


def add_options(parser: ArgumentParser) -> None:
    options.add_targets(parser)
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
        "--boundaries",
        action="store_true",
        help="also aim inputs at every step of each requantizer",
    )
    options.add_labels(parser)
    options.add_jobs(parser)
    parser.add_argument("--cluster", metavar="ADDRESS", help="run on a Dask scheduler's workers")
    parser.add_argument("--shard", metavar="I/N", help="run part I of N of the inputs; see merge")
    parser.add_argument(
        "--no-shrink", dest="shrink", action="store_false", help="do not shrink and save a failure"
    )
    options.add_reports(parser)
    options.add_json_and_html(parser)


def run(arguments: Namespace) -> int:
    compared = "targets", "layers", "isolate", "boundaries", "labels", "shrink", "reports"
    names = *compared, "fail_fast", "jobs", "cluster", "shard"
    chosen = {name: getattr(arguments, name) for name in names} | options.run_options(arguments)
    return outcome.report(
        arguments, lambda progress: check(arguments.model, progress=progress, **chosen)
    )
