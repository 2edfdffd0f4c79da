"""A function of a Python module."""

from pathlib import Path

from ..adapters.function import Function, PythonModule


class Settings(Function, frozen=True):
    def target(self, folder: Path) -> PythonModule:
        return PythonModule(self, folder)
