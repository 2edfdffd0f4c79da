"""List a model's layers, with their shapes and quantization."""

from argparse import ArgumentParser, Namespace

from ...formats.models import load
from ...report.json import model_json
from ...report.model import model_text
from .. import options


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    options.claim_json(arguments, "")
    model = load(arguments.model)
    options.write_json(arguments, model_json(model))
    print(model_text(model))
    return 0
