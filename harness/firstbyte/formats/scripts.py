"""The functions that users name as FILE.py:FUNCTION."""

import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import FirstbyteError, about, users_code


@contextmanager
def running(script: Path) -> Iterator[Callable[[str], Callable[..., Any]]]:
    """Run a script, and give a way to find its functions. Errors meanwhile are put down to it."""
    with about(script):
        script.stat()
    folder = str(script.resolve().parent)
    sys.path.insert(0, folder)  # as when a script is run, it can import its neighbours

    def function(name: str) -> Callable[..., Any]:
        if not callable(found := names.get(name)):
            raise FirstbyteError(f"it has no function {name!r}.")
        return found

    try:
        with about(script), users_code():
            names = runpy.run_path(str(script))
            yield function
    finally:
        sys.path.remove(folder)
