"""Builds and worker processes, kept from one run to the next."""

from collections import defaultdict
from typing import Self

from .process import Process
from .protocol import Target


class Pool:
    """Runs that share a pool and their `Target` objects build and start each target only once.

    That is what makes fuzzing and shrinking quick. A run overwrites the traces of the last.
    """

    def __init__(self) -> None:
        self._tools: dict[Target, list[str]] = {}
        self._built: set[Target] = set()
        self._idle: defaultdict[Target, list[Process]] = defaultdict(list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for processes in self._idle.values():
            while processes:
                processes.pop().close()

    def tools(self, target: Target) -> list[str]:
        if target not in self._tools:
            self._tools[target] = list(target.tools())
        return self._tools[target]

    def build(self, target: Target) -> None:
        if target not in self._built:
            self.tools(target)  # a missing tool is an error before anything runs
            target.build()
            self._built.add(target)

    def take(self, target: Target) -> Process:
        while self._idle[target]:
            if (process := self._idle[target].pop()).alive:
                return process
            process.close()  # it died while idle, which the next model is not to blame for
        return Process()

    def give_back(self, target: Target, process: Process) -> None:
        self._idle[target].append(process)
