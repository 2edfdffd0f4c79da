"""Write each layer's bytes for each input, as DIR/<case>/<layer>.<format>."""

from argparse import ArgumentParser, Namespace

from ...compare import golden
from ...formats.codes import WRITTEN
from ...report import Progress
from ...report.words import count
from ...target.protocol import REFERENCE
from .. import options


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="a new or empty folder")
    parser.add_argument(
        "--target", default=REFERENCE, metavar="T", help="whose bytes (default: %(default)s)"
    )
    parser.add_argument(
        "--format",
        choices=WRITTEN,
        default="bin",
        help="hex is for $readmemh, h is C arrays, txt is decimal (default: %(default)s)",
    )
    options.add_run_options(parser)
    parser.add_argument(
        "--overwrite", action="store_true", help="replace the golden files that DIR holds"
    )


def run(arguments: Namespace) -> int:
    with Progress() as progress:
        cases = golden(
            arguments.model,
            arguments.out,
            target=arguments.target,
            format=arguments.format,
            overwrite=arguments.overwrite,
            progress=progress.advance,
            **options.run_options(arguments),
        )
    print(f"Wrote {count(cases, 'case')} from {arguments.target} to {arguments.out}.")
    return 0
