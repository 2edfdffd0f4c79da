"""A function of a JavaScript module."""

from pathlib import Path

from ..adapters.function import Function, JsModule


class Settings(Function, frozen=True):
    def target(self, folder: Path) -> JsModule:
        return JsModule(self, folder)
