"""A result as one web page, which needs no network and no script."""

from functools import cache
from typing import TYPE_CHECKING

from ...compare.ablation import Ablation
from ...compare.matrix import Matrix
from ...compare.result import Result
from .. import circumstances, explanation, findings, verdict, words
from . import drawing, strip

if TYPE_CHECKING:
    import jinja2

MOST_BYTES = 1_500_000
"""A merged page spells out its cells, the worst first, until it is this large."""


def to_html(result: Result | Matrix | Ablation) -> str:
    if isinstance(result, Matrix):
        return _render("matrix.html", matrix=result, bodies=_bodies(result))
    return _render("ablation.html" if isinstance(result, Ablation) else "check.html", result=result)


def error_html(message: str) -> str:
    """Stands in for the page of a check that could not be made."""
    return _render("error.html", message=message)


def _bodies(matrix: Matrix) -> dict[int, str]:
    bodies, room = {}, MOST_BYTES
    for number, cell in sorted(enumerate(matrix.cells), key=lambda each: bool(each[1].result)):
        if cell.result is not None:
            body = _render("result.html", result=cell.result)
            if (room := room - len(body.encode(errors="replace"))) < 0:
                break
            bodies[number] = body
    return bodies


def _render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    views = circumstances, drawing, explanation, findings, strip, verdict, words
    templates.globals |= {view.__name__.rpartition(".")[2]: view for view in views}
    templates.filters |= {each.__name__: each for each in (words.brief, words.count, words.share)}
    templates.filters["number"] = "{:,}".format
    return templates
