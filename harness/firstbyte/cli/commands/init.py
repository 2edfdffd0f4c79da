"""Write a firstbyte.toml, and a stub for your own kind of target."""

import re
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...errors import FirstbyteError
from ...formats import config
from ...formats.models import load
from ...target import registry
from .. import scaffold

BUILT_IN = "built-in"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "kind",
        nargs="?",
        default=BUILT_IN,
        type=str.lower,
        metavar="KIND",
        help=f"{', '.join(scaffold.names())} (default: %(default)s, a suite with no stub); "
        f"or {scaffold.WORKFLOW}, to run an existing firstbyte.toml on GitHub Actions",
    )
    parser.add_argument(
        "--model", default="fashion_cnn", help="the model that it runs (default: %(default)s)"
    )
    parser.add_argument(
        "--name", default="mine", help="of the target and its suite (default: %(default)s)"
    )


def run(arguments: Namespace) -> int:
    kind, name, model = arguments.kind, arguments.name, arguments.model
    if not re.fullmatch(r"[A-Za-z_][\w-]*", name, re.ASCII):
        raise FirstbyteError(f"{name!r} cannot be a name. Use letters, digits, '_' and '-'.")
    if kind != BUILT_IN and name in registry.names():
        raise FirstbyteError(f"There is a target {name!r} already. Choose another --name.")
    if kind == scaffold.WORKFLOW:
        outcomes = scaffold.write_workflow(Path())
    else:
        outcomes = scaffold.write(kind, Path(), name, load(model), model)

    for path, outcome in outcomes.items():
        print(f"{outcome} {path}")
    if kind == scaffold.WORKFLOW:
        print("\nIn it, set FIRSTBYTE to where pip finds firstbyte, and choose the CELLS.")
    elif kind == BUILT_IN:
        kinds = ", ".join(each for each in scaffold.names() if each != BUILT_IN)
        print(f"\nRun pytest. To add your own port, run `firstbyte init KIND`: {kinds}.")
    else:
        stubs = [str(path) for path in outcomes if path.name != config.NAME] or [config.NAME]
        print(f"\nFollow the comments in {', '.join(stubs)}. Then run pytest, or:")
        # A starter may bring a model of its own.
        *_, suite = config.read_suites(Path(config.NAME)).values()
        print(f"    firstbyte check {shlex.quote(suite.model)} --targets ref,{name}")
    return 0
