"""Ports that are a function of a Python or JavaScript module, called for each input."""

from .javascript import JsModule
from .python import PythonModule
from .target import Function

__all__ = ["Function", "JsModule", "PythonModule"]
