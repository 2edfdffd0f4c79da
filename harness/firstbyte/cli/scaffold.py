"""Writing the files that start a project. starters/ has a folder for each kind of target.

Those ending in .j2 are rendered with `name`, `model` and `model_path`. In a TOML file the values
are escaped, so that they can stand between double quotes. NAME in a file's name becomes `name`.
"""

import json
import tomllib
from pathlib import Path

from ..errors import FirstbyteError, about, unknown
from ..formats import config
from ..formats.atomic import staged
from ..model import Model

FOLDER = Path(__file__).parent.parent / "starters"
WORKFLOW = "workflow"


def names() -> list[str]:
    return sorted(path.parent.name for path in FOLDER.glob(f"*/{config.NAME}*"))


def write(kind: str, folder: Path, name: str, model: Model, model_path: str) -> dict[Path, str]:
    """Add a starter to a folder, and say what became of each file. No text is ever replaced."""
    if kind not in names():
        raise unknown("kind", kind, names())
    values = {"name": name, "model": model, "model_path": model_path}
    sources = {
        folder
        / str(source.relative_to(FOLDER / kind)).removesuffix(".j2").replace("NAME", name): source
        for source in sorted((FOLDER / kind).rglob("*"))
        if source.is_file() and source.suffix != ".pyc"
    }
    path = folder / config.NAME
    tables = _render(sources.pop(path), values)
    outcomes = {path: "added to" if path.exists() else "wrote"}
    if path.exists():
        tables = _appended(path, tables)

    for stub, source in sources.items():
        outcomes[stub] = "kept your" if stub.exists() else "wrote"
        if not stub.exists():
            _create(stub, _render(source, values), like=source)
    _create(path, tables, like=path)
    return outcomes


def write_workflow(folder: Path) -> dict[Path, str]:
    """For GitHub Actions. It runs whatever firstbyte.toml holds."""
    config.read(folder / config.NAME)
    source = FOLDER / WORKFLOW / "firstbyte.yml"
    path = folder / ".github" / "workflows" / source.name
    if path.exists():
        return {path: "kept your"}
    _create(path, source.read_bytes(), like=source)
    return {path: "wrote"}


def _render(source: Path, values: dict[str, object]) -> bytes:
    import jinja2

    if source.suffix != ".j2":
        return source.read_bytes()
    templates = jinja2.Environment(
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        finalize=_in_quotes if ".toml" in source.suffixes else None,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return templates.from_string(source.read_text("utf-8")).render(values).encode()


def _in_quotes(value: object) -> object:
    # What `tojson` gives is a subclass, and is quoted already.
    return json.dumps(value, ensure_ascii=False)[1:-1] if type(value) is str else value


def _appended(path: Path, tables: bytes) -> bytes:
    old, new = config.read(path), tomllib.loads(tables.decode())
    for section in "targets", "suites":
        for name in getattr(old, section).keys() & new.get(section, {}).keys():
            raise FirstbyteError(f"{path} has [{section}.{name}] already. Choose another --name.")
    text = path.read_bytes()
    newline = b"\r\n" if b"\r\n" in text else b"\n"
    text += (b"\n" * (1 if text.endswith(b"\n") else 2) + tables).replace(b"\n", newline)
    with about(f"{path} cannot be added to", ValueError):
        tomllib.loads(text.decode("utf-8-sig"))
    return text


def _create(path: Path, text: bytes, *, like: Path) -> None:
    with staged(path) as draft, about(path):
        draft.write_bytes(text)
        if like.exists():
            draft.chmod(like.stat().st_mode | 0o200)
