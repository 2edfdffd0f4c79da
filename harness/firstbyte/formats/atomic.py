"""Writing that leaves either the whole result or nothing."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import about


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Give a path at which to make a file or folder, and move that to `path` on success."""
    with about(path):
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        stage = tempfile.TemporaryDirectory(dir=final.parent, prefix=".staged-")
    with stage as folder:
        draft = Path(folder, "draft")
        yield draft
        with about(path):
            draft.replace(final)
