"""Finding a model by what the user calls it."""

import os
import runpy
import sys
from pathlib import Path

from ..errors import FirstbyteError, about, users_code
from ..model import Model
from . import bundled, model_file

ModelSource = Model | str | os.PathLike[str]


def load(source: ModelSource) -> Model:
    """Load a bundled model by name, an .npz file, or "file.py:function" that builds one."""
    if isinstance(source, Model):
        return source
    text = os.fspath(source)
    script, _, function = text.rpartition(":")
    if text in bundled.MODELS:
        return model_file.read(bundled.MODELS[text])
    if text.lower().endswith(".npz"):
        return model_file.read(Path(text))
    if text.lower().endswith(".tflite"):
        from .tflite import from_tflite  # the schema is slow to import

        with about(text):
            return from_tflite(Path(text).read_bytes(), Path(text).stem)
    if script.lower().endswith(".py"):
        return _call(Path(script), function)
    raise FirstbyteError(
        f"{text} names no model. Give a bundled one ({', '.join(bundled.MODELS)}), "
        "an .npz written by firstbyte.save, or file.py:function."
    )


def _call(script: Path, function: str) -> Model:
    with about(script):
        script.stat()
    folder = str(script.resolve().parent)
    sys.path.insert(0, folder)  # as when a script is run, it can import its neighbours
    try:
        with about(script), users_code():
            names = runpy.run_path(str(script))
            if not callable(names.get(function)):
                raise FirstbyteError(f"it has no function {function!r}.")
            model = names[function]()
    finally:
        sys.path.remove(folder)
    if not isinstance(model, Model):
        raise FirstbyteError(
            f"{script}: {function}() returned {type(model).__name__}, not a model. "
            "End it with `return builder.build()`."
        )
    return model
