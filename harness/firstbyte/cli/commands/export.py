"""Write a model as a .tflite file, or as firstbyte's own .npz."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...errors import FirstbyteError
from ...formats.models import load, save
from .. import options


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help=".tflite or .npz")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def run(arguments: Namespace) -> int:
    if arguments.out.exists() and not arguments.overwrite:
        raise FirstbyteError(f"{arguments.out} exists. Choose another name, or pass --overwrite.")
    model = load(arguments.model)
    save(model, arguments.out)
    print(f"Wrote {model.name} to {arguments.out}.")
    if arguments.out.suffix.lower() == ".tflite" and model.arithmetic != "tflm":
        print(
            f"A .tflite file names no arithmetic. Add --arithmetic {model.arithmetic} to keep it."
        )
    return 0
