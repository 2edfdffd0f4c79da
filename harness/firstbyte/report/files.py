"""Writing results to the files that the user named."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..compare.ablation import Ablation
from ..compare.matrix import Matrix
from ..compare.result import Result
from ..errors import FirstbyteError, about
from ..formats import atomic
from .html import error_html, to_html
from .json import error_json, to_json

_OURS = {
    "json": rb'\A\{\s*("verdict"|"version": *\d+,\s*"(verdict|model|name)")',
    "html": rb'<meta name="generator" content="firstbyte">',
    "plot": rb"firstbyte plot",
}
_UNFINISHED = "The check did not finish."


@dataclass(frozen=True)
class Outputs:
    json: Path | None
    html: Path | None

    def claim(self) -> None:
        if self.json and self.html and self.json.resolve() == self.html.resolve():
            raise FirstbyteError(f"{self.json} cannot hold both the JSON and the page.")
        claim(self.json, "json", error_json(_UNFINISHED))
        if self.html and self.html.exists():
            claim(self.html, "html", error_html(_UNFINISHED))

    def write(self, result: Result | Matrix | Ablation) -> None:
        if self.json:
            write(self.json, to_json(result))
        if self.html:
            write(self.html, to_html(result))

    def write_error(self, message: str) -> None:
        write(self.json, error_json(message))
        if self.html:
            write(self.html, error_html(message))


def require_replaceable(path: Path, option: str) -> None:
    """A slip of the hand must not cost the user a model, an input or a page of their own."""
    with about(path):
        content = path.read_bytes() if path.is_file() else b""
        if content.strip() and not re.search(_OURS[option], content):
            raise FirstbyteError(f"firstbyte did not write it, and --{option} would overwrite it.")


def claim(path: Path | None, option: str, placeholder: str) -> None:
    """Replace an earlier result at once, so that it cannot outlive this run."""
    if path and path.is_file():
        require_replaceable(path, option)
        write(path, placeholder)


def write(path: Path | None, text: str) -> None:
    content = text.encode(errors="backslashreplace")
    if path and (path.is_symlink() or (path.exists() and not path.is_file())):
        with about(path):  # as /dev/stdout, which cannot be renamed over
            path.write_bytes(content)
    elif path:
        atomic.write(path, content)
