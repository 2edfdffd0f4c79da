"""How every command that compares ends: its report, its files and its exit status."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ..compare import Interrupted, Result
from ..compare.matrix import Matrix
from ..errors import FirstbyteError
from ..report import Progress, to_text
from ..report.files import Outputs
from . import options

STATUS = {
    "equal": options.EQUAL,
    "diverged": options.DIFFERENT,
    "failed": options.DIFFERENT,
    "incomplete": options.NOT_CHECKED,
}


def report(arguments: Namespace, compare: Callable[[Progress], Result]) -> int:
    def run() -> Result:
        try:
            with Progress() as progress:
                result = compare(progress)
        except Interrupted as interruption:
            result = interruption.result
        return replace(result, command=_command(arguments.argv))

    return conclude(arguments, run)


def conclude(arguments: Namespace, run: Callable[[], Result | Matrix]) -> int:
    outputs = Outputs(arguments.json, arguments.html)
    outputs.claim()
    try:
        result = run()
    except FirstbyteError as error:
        outputs.write_error(str(error))
        raise
    try:
        outputs.write(result)
    finally:
        print(to_text(result))
    return STATUS[result.verdict]


def _command(argv: Sequence[str]) -> str:
    """Without the options that only say where to run it and where to write."""
    incidental = ArgumentParser(add_help=False, allow_abbrev=False)
    for option in "--json", "--html", "--reports", "--jobs", "--cluster", "--shard":
        incidental.add_argument(option)
    return shlex.join(["firstbyte", *incidental.parse_known_args(argv)[1]])
