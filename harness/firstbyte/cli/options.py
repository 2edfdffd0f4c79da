"""Options and exit statuses that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..compare.entrants import DEFAULT_TARGETS
from ..compare.plan import TIMEOUT
from ..diagnose.shrink import REPORTS
from ..formats import bundled
from ..formats.inputs import preprocessed
from ..report import files

EQUAL, DIFFERENT, NOT_CHECKED = 0, 1, 2


def add_model(parser: ArgumentParser) -> None:
    forms = f"{', '.join(bundled.MODELS)}, FILE.tflite, FILE.npz, FILE.netasm or FILE.py:FUNCTION"
    parser.add_argument("model", metavar="MODEL", help=forms)


def add_inputs(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("inputs")
    source = group.add_mutually_exclusive_group()
    source.add_argument(
        "--inputs",
        metavar="PATH",
        help=".npy, .npz, .bin, IDX or image files, a folder of them, or a golden folder "
        "(default: a dump's own inputs, else a demo model's images, else random codes)",
    )
    source.add_argument("--random", type=int, metavar="N", help="run N inputs of random codes")
    group.add_argument(
        "--seed", type=int, default=0, metavar="S", help="for random inputs and RTL power-on state"
    )
    group.add_argument("--mean", type=numbers, metavar="M[,M,M]", help="real = (value − M) / S")
    group.add_argument("--std", type=numbers, metavar="S[,S,S]", help="below 1: of pixel / 255")
    group.add_argument("--resize", choices=["stretch", "crop"], help="for images of another size")


def numbers(text: str) -> list[float]:
    return [float(word) for word in text.strip("[]()").replace(",", " ").split()]


def input_options(arguments: Namespace) -> dict[str, Any]:
    steps = {name: getattr(arguments, name) for name in ("mean", "std", "resize")}
    inputs = preprocessed(arguments.inputs, **steps)
    return {"inputs": inputs, "random": arguments.random, "seed": arguments.seed}


def add_run_options(parser: ArgumentParser) -> None:
    add_model(parser)
    add_inputs(parser)
    parser.add_argument("--arithmetic", metavar="NAME", help="in place of the model's own")
    add_timeout(parser)


def add_timeout(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"a target has hung when one layer takes longer (default: {TIMEOUT:g}, or more for "
        "very large layers)",
    )


def run_options(arguments: Namespace) -> dict[str, Any]:
    return input_options(arguments) | {
        "arithmetic": arguments.arithmetic,
        "timeout": arguments.timeout,
    }


def add_targets(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--targets",
        default=",".join(DEFAULT_TARGETS),
        metavar="A,B",
        help="see `firstbyte targets` (default: %(default)s)",
    )


def add_reports(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--reports", default=REPORTS, metavar="DIR", help="for saved cases (default: %(default)s)"
    )


def add_labels(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--labels", metavar="PATH", help="each input's class, for accuracy: .npy, .npz, IDX or text"
    )


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=int, default=1, metavar="N", help="run N copies of each target"
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the result as JSON")


def add_json_and_html(parser: ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write it as one web page")


def claim_json(arguments: Namespace, placeholder: str) -> None:
    files.claim(arguments.json, "json", placeholder)


def write_json(arguments: Namespace, text: str) -> None:
    files.write(arguments.json, text)
