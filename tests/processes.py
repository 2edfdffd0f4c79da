"""Watching other processes, through /proc."""

import time
from pathlib import Path


def eventually(condition):
    return any(condition() or time.sleep(0.05) for _ in range(1200))


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True
