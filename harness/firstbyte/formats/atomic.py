"""Writing that leaves either the whole result or nothing."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import about

PREFIX = ".staged-"


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A hidden folder that is deleted afterwards, from which files can be renamed into `parent`."""
    with about(parent):
        parent.mkdir(parents=True, exist_ok=True)
        temporary = tempfile.TemporaryDirectory(dir=parent, prefix=PREFIX)
    with temporary as folder:
        yield Path(folder)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Give a path at which to make a file or folder, and move that to `path` on success."""
    final = path.resolve()
    with scratch(final.parent) as folder:
        yield folder / "draft"
        with about(path):
            (folder / "draft").replace(final)


def rename_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Make every move, in order. After Ctrl-C or an error, none has been made."""
    try:
        for source, destination in moves:
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(moves):
            if not os.path.lexists(source) and os.path.lexists(destination):
                destination.rename(source)
        raise


def write(path: Path, content: bytes) -> None:
    with staged(path) as draft, about(path):
        draft.write_bytes(content)
