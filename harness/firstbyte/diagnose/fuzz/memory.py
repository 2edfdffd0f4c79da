"""Failures that are remembered from one run to the next."""

import re

from hypothesis.database import ExampleDatabase


class Memory:
    """The turns that failed, each a seed and a number, in a Hypothesis database."""

    def __init__(self, database: ExampleDatabase | None, key: str) -> None:
        self._database, self._key = database, f"firstbyte {key}".encode()

    def turns(self) -> list[tuple[int, int]]:
        saved = sorted(self._database.fetch(self._key)) if self._database else []
        found = (re.fullmatch(rb"\((\d+), (\d+)\)", value) for value in saved)
        return [(int(match[1]), int(match[2])) for match in found if match]

    def keep(self, turn: tuple[int, int]) -> None:
        if self._database:
            self._database.save(self._key, str(turn).encode())

    def forget(self, turn: tuple[int, int]) -> None:
        if self._database:
            self._database.delete(self._key, str(turn).encode())
