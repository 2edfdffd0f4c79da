"""Builds, kept by the content of all that goes into them."""

import fcntl
import hashlib
import logging
import os
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from ..errors import FirstbyteError, about
from ..formats.atomic import PREFIX, scratch, staged

log = logging.getLogger("firstbyte")

KEPT_DAYS = 30
"""Since a build was last used."""
_KEY_DIGITS = 24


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
    with suppress(OSError):
        os.utime(folder)
    if folder.is_dir():
        return folder
    place = f"The build cache {cache_folder()} (FIRSTBYTE_CACHE moves it)"
    with about(place):
        folder.parent.mkdir(parents=True, exist_ok=True)
        _prune(folder.parent)
        lock = Path(f"{folder}.lock").open("w")  # noqa: SIM115
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.is_dir():
            log.log(logging.DEBUG if quiet else logging.INFO, "building %s", name)
            with staged(folder) as draft:
                draft.mkdir()
                build(draft)
                # Verilator reports success even if a full disk has cut its files short.
                with about(place), tempfile.TemporaryFile(dir=draft) as room:
                    room.write(bytes(1 << 16))
                if _digest(ingredients()) != key:
                    raise FirstbyteError(f"The sources of {name} changed as they built. Run again.")
    return folder


@cache
def _prune(parent: Path) -> None:
    """Remove old builds, and what killed ones left. Nothing else is touched."""
    oldest = time.time() - KEPT_DAYS * 24 * 3600
    locks = parent.glob(f"*-{'[0-9a-f]' * _KEY_DIGITS}.lock")
    with scratch(parent) as discarded:
        for path in [*(lock.with_suffix("") for lock in locks), *parent.glob(f"{PREFIX}*")]:
            with suppress(OSError):  # another run was quicker
                if path.stat().st_mtime < oldest:
                    path.rename(discarded / path.name)
                    Path(f"{path}.lock").unlink()


def _digest(ingredients: Iterable[object]) -> str:
    total = hashlib.sha256()
    for each in ingredients:
        total.update(
            hashlib.sha256(each if isinstance(each, bytes) else ascii(each).encode()).digest()
        )
    return total.hexdigest()[:_KEY_DIGITS]
