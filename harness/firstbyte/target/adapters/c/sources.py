"""Finding the user's source files."""

import glob
import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ....errors import FirstbyteError

CXX_SUFFIXES = (".cc", ".cpp", ".cxx", ".c++", ".C")
SUFFIXES = (".c", ".s", ".S", *CXX_SUFFIXES)


def find_sources(
    folder: Path,
    patterns: Sequence[str],
    exclude: Sequence[str],
    suffixes: tuple[str, ...] = SUFFIXES,
) -> list[Path]:
    """A pattern is a file, a folder or a glob. An exclusion may match at any depth."""
    shunned = [f"*/{os.path.normpath(each).removeprefix('**/').strip('/')}/*" for each in exclude]
    found: dict[Path, None] = {}
    for pattern in patterns:
        names = sorted(name for name in _matches(folder, pattern) if name.endswith(suffixes))
        if not names:
            raise FirstbyteError(
                f"{pattern!r} matches no source file ({' '.join(suffixes)}) in {folder}."
            )
        for name in map(os.path.normpath, names):
            if not any(fnmatchcase(f"/{name}/", each) for each in shunned):
                found[(folder / name).resolve()] = None
    if patterns and not found:
        raise FirstbyteError("`exclude` leaves none of the sources.")
    return list(found)


def _matches(folder: Path, pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 (it is no path yet)
    if (folder / pattern).is_file():
        return [pattern]
    if (folder / pattern).is_dir():
        pattern = f"{glob.escape(pattern)}/**"
    return glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (it may be absolute)
