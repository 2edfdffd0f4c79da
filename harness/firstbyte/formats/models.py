"""Finding a model by what the user calls it."""

import os
from pathlib import Path

from ..errors import FirstbyteError, about
from ..model import Model
from . import atomic, bundled, model_file, netasm, scripts
from .codes import c_array

ModelSource = Model | str | os.PathLike[str]


def load(source: ModelSource, *, seed: int = 0) -> Model:
    """A bundled model by name, a .tflite, .npz or .netasm file, or "file.py:function".

    The seed gives the weights of a .netasm source that has none.
    """
    if isinstance(source, Model):
        return source
    text = os.fspath(source)
    path, (script, _, function) = Path(text), text.rpartition(":")
    suffix = path.suffix.lower()
    if text in bundled.MODELS:
        return model_file.read(bundled.MODELS[text])
    if suffix == ".npz":
        return model_file.read(path)
    if suffix in (".tflite", ".lite", *c_array.SUFFIXES):
        return _read_tflite(path)
    if suffix == ".netasm":
        return netasm.load(path, seed)
    if script.lower().endswith(".py"):
        return _call(Path(script), function)
    raise FirstbyteError(
        f"{text} names no model. Give a bundled one ({', '.join(bundled.MODELS)}), a .tflite file "
        "or its C array, an .npz written by firstbyte.save, a .netasm file, or file.py:function."
    )


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model as an .npz, which keeps all of it, or as a .tflite file."""
    path = Path(path)
    if path.suffix.lower() == ".npz":
        model_file.write(model, path)
    elif path.suffix.lower() == ".tflite":
        from .tflite import to_tflite

        atomic.write(path, to_tflite(model).file.tobytes())
    else:
        raise FirstbyteError(f"{path}: the name of a model file must end in .npz or .tflite.")


def _read_tflite(path: Path) -> Model:
    from .tflite import from_tflite  # the schema is slow to import

    embedded = c_array.read_bytes(path) if path.suffix.lower() in c_array.SUFFIXES else None
    with about(path):
        if path.stat().st_size > model_file.MAX_BYTES:
            raise FirstbyteError(f"it is past the limit of {model_file.MAX_BYTES:,} bytes.")
        return from_tflite(embedded or path.read_bytes(), path.stem)


def _call(script: Path, function: str) -> Model:
    with scripts.running(script) as find:
        model = find(function)()
    if not isinstance(model, Model):
        raise FirstbyteError(
            f"{script}: {function}() returned {type(model).__name__}, not a model. "
            "End it with `return builder.build()`."
        )
    return model
