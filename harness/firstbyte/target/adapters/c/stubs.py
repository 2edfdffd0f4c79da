"""Replacing vendor headers with the user's stubs.

A compiler looks for "vendor.h" beside the file that includes it before it tries any -I folder.
So it is given a mirror of the project, made of links, in which such headers lead to their stubs.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from ...cache import cached
from .sources import SUFFIXES

_CODE = (".h", ".hh", ".hpp", ".inc", *SUFFIXES)


def stubbed(root: Path, others: Iterable[Path], stubs: Path) -> Path:
    """The mirror of `root`. `others` are folders that the build also reads, in it or not."""
    replacements = {f"/{stub.relative_to(stubs)}": stub for stub in stubs.rglob("*.*")}
    trees = {root, *(folder for folder in others if not folder.is_relative_to(root))}
    links: dict[str, str] = {}
    for tree in sorted(trees):
        for folder, subfolders, files in os.walk(tree, followlinks=True):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            if any(name.endswith(_CODE) for name in files):
                links |= {f"{folder}/{name}": f"{folder}/{name}" for name in sorted(files)}
    for ending in sorted(replacements, key=len):  # so that the closest match is the last
        links |= {path: str(replacements[ending]) for path in links if path.endswith(ending)}

    def build(mirror: Path) -> None:
        for path, target in links.items():
            link = Path(f"{mirror}{path}")
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)
        Path(f"{mirror}{root}").mkdir(parents=True, exist_ok=True)

    return Path(f"{cached('stubbed', lambda: [root, links], build, quiet=True)}{root}")
