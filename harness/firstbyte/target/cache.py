"""Builds, kept by the content of all that goes into them."""

import fcntl
import hashlib
import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs

from ..errors import FirstbyteError, about
from ..formats.atomic import staged

log = logging.getLogger("firstbyte")


def cache_folder() -> Path:
    chosen = os.environ.get("FIRSTBYTE_CACHE")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("firstbyte")


def cached(
    name: str,
    ingredients: Callable[[], Iterable[object]],
    build: Callable[[Path], None],
    *,
    quiet: bool = False,
) -> Path:
    """The folder that `build` fills, made only if these ingredients have not been seen.

    A folder appears whole or not at all, and parallel runs wait for one another's build.
    """
    key = _digest(ingredients())
    folder = cache_folder() / f"{name}-{key}"
    if folder.is_dir():
        return folder
    with about(f"The build cache {folder.parent} (FIRSTBYTE_CACHE moves it)"):
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = Path(f"{folder}.lock").open("w")  # noqa: SIM115
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.is_dir():
            log.log(logging.DEBUG if quiet else logging.INFO, "building %s", name)
            with staged(folder) as draft:
                draft.mkdir()
                build(draft)
                if _digest(ingredients()) != key:
                    raise FirstbyteError(f"The sources of {name} changed as they built. Run again.")
    return folder


def _digest(ingredients: Iterable[object]) -> str:
    total = hashlib.sha256()
    for each in ingredients:
        total.update(
            hashlib.sha256(each if isinstance(each, bytes) else ascii(each).encode()).digest()
        )
    return total.hexdigest()[:24]
