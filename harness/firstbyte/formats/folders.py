"""What a folder holds, in the order that people number things."""

import re
from pathlib import Path

from ..errors import about

_HIDDEN = (".", "__MACOSX")


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts img_2 before img_10."""
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def listing(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, hidden files aside."""
    with about(folder):
        shown = [path for path in folder.iterdir() if not path.name.startswith(_HIDDEN)]
    return sorted(shown, key=lambda path: natural(path.name))
