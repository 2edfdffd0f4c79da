"""Replacing vendor headers with the user's stubs.

A compiler looks for "vendor.h" beside the file that includes it before it tries any -I folder.
So it is given a mirror of the project, made of links, in which such headers lead to their stubs.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from ...cache import cache_folder, cached
from .sources import SUFFIXES

_CODE = (".h", ".hh", ".hpp", ".inc", *SUFFIXES)


def stubbed(root: Path, others: Iterable[Path], stubs: Path) -> Path:
    """The mirror of `root`. `others` are folders that the build also reads, in it or not."""
    headers = (stub for stub in stubs.rglob("*.*") if stub.suffix not in SUFFIXES)
    replacements = {f"/{stub.relative_to(stubs)}": stub for stub in headers}
    links: dict[str, str] = {}
    seen = {str(cache_folder())}
    for tree in sorted({root, *others}):
        for folder, subfolders, files in os.walk(tree):
            if folder in seen:
                subfolders.clear()
                continue
            seen.add(folder)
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
