"""A function of a JavaScript module."""

from pathlib import Path

from ..adapters.function import Function
from ..adapters.js_module import JsModule


class Settings(Function, frozen=True):
    def target(self, folder: Path) -> JsModule:
        return JsModule(self, folder)
