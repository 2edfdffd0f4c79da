"""Show what each cheaper requantizer costs, layer by layer."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...compare.ablation import VARIANTS, ablate
from ...errors import FirstbyteError
from ...formats import atomic
from ...report import Progress
from ...report.ablation import ablation_plot, ablation_text
from ...report.files import Outputs, require_replaceable
from .. import options

_IMAGES = ("png", "svg", "pdf")


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_inputs(parser)
    options.add_labels(parser)
    parser.add_argument(
        "--variants",
        default=",".join(VARIANTS),
        metavar="A,B",
        help="arithmetics (default: %(default)s)",
    )
    parser.add_argument("--arithmetic", metavar="NAME", help="the baseline (default: tflm)")
    options.add_jobs(parser)
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="also draw it: .png, .svg or .pdf"
    )
    options.add_json_and_html(parser)


def run(arguments: Namespace) -> int:
    image_format = arguments.plot and arguments.plot.suffix.lower().removeprefix(".")
    if arguments.plot and image_format not in _IMAGES:
        raise FirstbyteError(f"{arguments.plot}: a plot's name must end in .png, .svg or .pdf.")
    if arguments.plot:
        require_replaceable(arguments.plot, "plot")
    outputs = Outputs(arguments.json, arguments.html)
    outputs.claim()
    chosen = {
        name: getattr(arguments, name) for name in ("labels", "variants", "arithmetic", "jobs")
    }
    with Progress() as progress:
        ablation = ablate(
            arguments.model,
            progress=lambda result: progress.advance(result.inputs_run, result.inputs),
            **chosen,
            **options.input_options(arguments),
        )
    print(ablation_text(ablation))
    outputs.write(ablation)
    if arguments.plot:
        atomic.write(arguments.plot, ablation_plot(ablation, image_format))
    return 0
