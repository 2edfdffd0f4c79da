"""How every command that compares ends: its report, its files and its exit status."""

from argparse import Namespace
from collections.abc import Callable

from ..compare import Interrupted, Result
from ..errors import FirstbyteError
from ..report import Progress, to_json, to_text
from ..report.json import error_json
from . import options

STATUS = {
    "equal": options.EQUAL,
    "diverged": options.DIFFERENT,
    "failed": options.DIFFERENT,
    "incomplete": options.NOT_CHECKED,
}


def report(arguments: Namespace, compare: Callable[[Progress], Result]) -> int:
    options.claim_json(arguments, error_json("The check did not finish."))
    try:
        with Progress() as progress:
            result = compare(progress)
    except Interrupted as interruption:
        result = interruption.result
    except FirstbyteError as error:
        options.write_json(arguments, error_json(str(error)))
        raise
    try:
        options.write_json(arguments, to_json(result))
    finally:
        print(to_text(result))
    return STATUS[result.verdict]
