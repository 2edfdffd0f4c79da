"""The `firstbyte` command: a thin front over the library, with a module for each command."""

import argparse
import io
import logging
import os
import pkgutil
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module, metadata
from typing import cast

from ..errors import FirstbyteError, TargetFailure
from ..target.cache import cache_folder
from . import commands
from .options import DIFFERENT, NOT_CHECKED
from .signals import interrupt_on_signals


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="firstbyte",
        description="Find the first layer and byte at which ports of an int8 network differ.",
        epilog="Exit status: 0 all equal; 1 a target diverged, crashed or hung; "
        "2 the check could not be made, or not in full.",
    )
    parser.add_argument("--version", action="version", version=metadata.version("firstbyte"))
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{name}")
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_options(command)
    arguments = parser.parse_args(argv)
    arguments.argv = sys.argv[1:] if argv is None else argv

    try:
        status = int(arguments.run(arguments))
        sys.stdout.flush()  # here, where a failure can still be reported
        return status
    except FirstbyteError as error:
        print(f"firstbyte: {error}", file=sys.stderr)
        return DIFFERENT if isinstance(error, TargetFailure) else NOT_CHECKED
    except KeyboardInterrupt:
        print("firstbyte: interrupted", file=sys.stderr)
    except BrokenPipeError:
        pass  # the reader has had enough
    except (OSError, MemoryError) as error:
        print(f"firstbyte: {str(error) or 'out of memory'}", file=sys.stderr)
    except Exception:  # Python's own status for this, 1, would say that a target diverged
        traceback.print_exc()
    return NOT_CHECKED


def script() -> None:
    """`main`, with the settings that belong to a whole process."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("firstbyte").setLevel(logging.INFO)
    logging.getLogger("asyncio").disabled = True  # its tracebacks of a cluster that is lost
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    interrupt_on_signals()
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(cache_folder() / "hypothesis"))
    status = NOT_CHECKED
    with suppress(OSError):  # on a full disk, even the message may fail
        status = main()
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:  # Python would try again on its way out, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
