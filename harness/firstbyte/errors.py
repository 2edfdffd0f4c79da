"""The errors that firstbyte raises on purpose."""

import os
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class FirstbyteError(Exception):
    """The job could not be done. The message says why, for the user to read as it is."""


class TargetFailure(FirstbyteError):
    """A target broke down while it ran. In a check this is a finding, not an error."""

    def __init__(self, message: str, *, cause: str | None = None, crashed: bool = False) -> None:
        """`cause` is the id of the kind of fault, if that is certain."""
        super().__init__(message)
        self.cause, self.crashed = cause, crashed


def unknown(kind: str, name: object, valid: Iterable[str]) -> FirstbyteError:
    return FirstbyteError(f"There is no {kind} {name!r}. Choose from: {', '.join(valid)}.")


@contextmanager
def about(path: str | os.PathLike[str], *causes: type[Exception]) -> Iterator[None]:
    """Put a file's name on whatever goes wrong while it is read or written."""
    expected: tuple[type[Exception], ...] = (FirstbyteError, *causes)
    try:
        yield
    except OSError as error:
        raise FirstbyteError(f"{path}: {error.strerror or error}") from None
    except expected as error:
        raise FirstbyteError(f"{path}: {error}") from None


@contextmanager
def users_code() -> Iterator[None]:
    """One line for whatever a plugin or script raises. An exit or skip could read as a pass."""
    try:
        yield
    except (FirstbyteError, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise FirstbyteError(describe_exception(error)) from error


def describe_exception(error: BaseException) -> str:
    """One line on an exception from the user's code, with the last place it was in that code."""
    ours = (
        str(Path(__file__).parent) + os.sep,
        "<",
        *map(sysconfig.get_path, ["stdlib", "purelib"]),
    )
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(ours)] or frames
    placed = theirs and not isinstance(error, SyntaxError)  # which gives its own place
    place = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if placed else ""
    return f"{type(error).__name__}: {error}{place}"
