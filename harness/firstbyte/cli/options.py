"""Options and exit statuses that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..compare.plan import TIMEOUT
from ..errors import FirstbyteError, about
from ..formats import bundled

EQUAL, DIFFERENT, NOT_CHECKED = 0, 1, 2


def add_model(parser: ArgumentParser) -> None:
    names = ", ".join(bundled.MODELS)
    parser.add_argument("model", metavar="MODEL", help=f"{names}, FILE.npz or FILE.py:FUNCTION")


def add_run_options(parser: ArgumentParser) -> None:
    add_model(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--inputs",
        metavar="PATH",
        help=".npy, .bin, a folder of .bin files, or a golden folder "
        "(default: a dump's own inputs, else a demo model's images, else random codes)",
    )
    source.add_argument("--random", type=int, metavar="N", help="run N inputs of random codes")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="S", help="for random inputs and RTL power-on state"
    )
    parser.add_argument("--arithmetic", metavar="NAME", help="in place of the model's own")
    parser.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"a target has hung when one layer takes longer (default: {TIMEOUT:g}, or more for "
        "very large layers)",
    )


def run_options(arguments: Namespace) -> dict[str, Any]:
    names = "inputs", "random", "seed", "arithmetic", "timeout"
    return {name: getattr(arguments, name) for name in names}


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the result as JSON")


def claim_json(arguments: Namespace, placeholder: str) -> None:
    """Replace an earlier result at once, so that it cannot outlive this run. Spare other files."""
    path = arguments.json
    if path and path.is_file():
        with about(path), path.open("rb") as file:
            if path.suffix.lower() != ".json" and file.read(1) not in (b"", b"{"):
                raise FirstbyteError("it is not JSON, and --json would overwrite it.")
        write_json(arguments, placeholder)


def write_json(arguments: Namespace, text: str) -> None:
    if path := arguments.json:
        with about(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
