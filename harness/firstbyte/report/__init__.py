"""Views of a `Result`, and of a model."""

from .json import to_json
from .progress import Progress
from .text import to_text

__all__ = ["Progress", "to_json", "to_text"]
