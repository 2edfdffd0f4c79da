"""Views of a `Result`, and of a model."""

from .html import to_html
from .json import to_json
from .merge import merge
from .progress import Progress
from .text import to_text

__all__ = ["Progress", "merge", "to_html", "to_json", "to_text"]
