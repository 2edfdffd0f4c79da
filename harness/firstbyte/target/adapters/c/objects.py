"""Object files, each cached by the content of its source and of the headers that it read."""

import hashlib
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ....errors import FirstbyteError, about
from ...cache import cached
from ...tools import Tool


class Compiler:
    """For one build: it reads each file once.

    Paths are taken from `root`, so that a copy of a project shares the original's objects.
    """

    def __init__(self, identity: object, root: Path, include: Sequence[str]) -> None:
        self._identity, self._root, self._include = identity, root, include
        self._digest, self._names = cache(self._read), cache(self._list)
        self._started = time.time_ns()

    def compile(self, tool: Tool, flags: Sequence[str], source: str) -> Path:
        arguments = [*flags, *(f"-I{folder}" for folder in self._include), "-c", source]
        key = [self._identity, tool, arguments, self._digest(source)]

        def build(folder: Path) -> None:
            rule = folder / "rule.d"
            tool(*arguments, "-MD", "-MT", "o", "-MF", rule, "-o", folder / "o.o", cwd=self._root)
            read = _prerequisites(rule) if rule.exists() else [source]  # plain assembly has none
            read += self._embedded(read)
            (folder / "state").write_text(self._state(read))
            (folder / "read").write_bytes(os.fsencode("\n".join(read)))
            changed = [(self._root / file).stat().st_ctime_ns for file in read]
            if any(self._started < moment <= time.time_ns() for moment in changed):
                raise FirstbyteError(f"{source} or a header changed as it was built. Run again.")

        # Only a compile shows which headers count. If they have changed since, their state now
        # joins the key, which then leads to another object.
        while True:
            folder = cached("objects/o", lambda: key, build, quiet=True)
            state = self._state(os.fsdecode((folder / "read").read_bytes()).split("\n"))
            if state == (folder / "state").read_text():
                return folder / "o.o"
            key.append(state)

    def _embedded(self, files: Sequence[str]) -> list[str]:
        """No compiler lists what the assembler includes, so take every quoted name of a file."""
        text = b"".join((self._root / file).read_bytes() for file in files if file[0] != "/")
        if not re.search(rb"\.inc(bin|lude)\b", text):
            return []
        names = {os.fsdecode(name) for name in re.findall(rb'"([^"\\\n]{1,200})(?=\\?")', text)}
        paths = (str(Path(folder, name)) for folder in ("", *self._include) for name in names)
        return sorted(path for path in paths if (self._root / path).is_file())

    def _state(self, files: Sequence[str]) -> str:
        """Their content, and whatever now stands in the search path under one of their names."""
        names = {part for file in files for part in file.split("/")}
        near = (file.rpartition("/")[0] for file in files if not file.startswith("/"))
        rivals = [sorted(self._names(f) & names) for f in dict.fromkeys([*self._include, *near])]
        return hashlib.sha256(ascii([*map(self._digest, files), rivals]).encode()).hexdigest()

    def _read(self, file: str) -> str:
        with about(self._root / file), suppress(FileNotFoundError, NotADirectoryError):
            return hashlib.sha256((self._root / file).read_bytes()).hexdigest()
        return ""

    def _list(self, folder: str) -> set[str]:
        return {path.name for path in (self._root / folder).glob("*")}


def _prerequisites(rule: Path) -> list[str]:
    """Of a Makefile rule, as compilers escape them."""
    words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(rule.read_bytes()).replace("\\\n", " "))
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words[1:]]
