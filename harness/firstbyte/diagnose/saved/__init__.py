"""A saved case: a folder of plain data that holds one failure, for `replay` and for a debugger."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Annotated

import msgspec

from ...compare.result import Cause
from ...errors import FirstbyteError, about, unknown
from ...formats import codes, model_file
from ...formats.atomic import rename_all, scratch
from ...formats.inputs import Inputs, open_inputs
from ...model import Array, Model
from ...model.layers import Weighted
from ...target.trace import stages
from ..case import Case
from .header import c_header

VERSION = 1
MANIFEST, MODEL, HEADER, WAVEFORM = "case.json", "model.npz", "case.h", "waveform.vcd"
_OURS = re.compile(
    r"case\.(json|h)|model\.npz|waveform\.vcd|(input\d*|expected|actual|weights|bias)\.(bin|hex)"
)


class _Versioned(msgspec.Struct, frozen=True):
    version: int


class Manifest(_Versioned, frozen=True):
    target: str
    against: str
    arithmetic: str
    seed: Annotated[int, msgspec.Meta(ge=0)]
    kind: str
    causes: list[Cause]
    origin: str
    """Where the failure was first seen, in words."""
    whole_model: bool
    """Whether the model is the one that was checked, which a fixed-model target may hold."""
    layers: Annotated[list[str], msgspec.Meta(min_length=1)] | None
    """Those that were chosen for the check, if not all."""
    inputs: list[str]
    """Their names. There are several only if the failure needs an earlier input to be run."""
    input: str
    layer: str
    """Together, whose bytes are in the expected and actual files."""


@dataclass(frozen=True)
class SavedCase:
    manifest: Manifest
    case: Case

    @property
    def inputs(self) -> Inputs:
        inputs = open_inputs(*self.case)
        return replace(inputs, origin=self.manifest.origin, name=self.manifest.inputs.__getitem__)

    @property
    def expected(self) -> Array:
        """As the reference gives it today."""
        held = self.manifest
        batch = self.case.reference(held.arithmetic)[held.layer]
        return batch[held.inputs.index(held.input), ...]


def read(folder: Path) -> SavedCase:
    manifest = _read_manifest(folder)
    model = model_file.read(folder / MODEL)
    inputs = {
        tensor.name: codes.read_all(folder / f"{stem}.bin", tensor)
        for stem, tensor in zip(_input_stems(model), model.inputs, strict=True)
    }
    saved = SavedCase(manifest, Case(model, inputs))
    with about(folder):
        if manifest.layer not in stages(model):
            raise unknown("layer", manifest.layer, stages(model))
        for name in set(manifest.layers or ()) - set(names := stages(model)[:-1]):
            raise unknown("layer", name, names)
        if manifest.input not in manifest.inputs:
            raise unknown("input", manifest.input, manifest.inputs)
        if {len(batch) for batch in inputs.values()} != {len(manifest.inputs)}:
            raise FirstbyteError(f"its input files do not hold the inputs that {MANIFEST} lists.")
        expected = saved.expected
    with about(path := folder / "expected.bin"):
        if path.stat().st_size != expected.nbytes or path.read_bytes() != expected.tobytes():
            raise FirstbyteError(
                f"the reference no longer gives these bytes under {manifest.arithmetic}. "
                "Was the case edited, or the arithmetic changed?"
            )
    return saved


def _read_manifest(folder: Path) -> Manifest:
    with about(folder):
        if MANIFEST not in (path.name for path in folder.iterdir()):
            raise FirstbyteError(f"it has no {MANIFEST}, so it is no saved case.")
    with about(folder / MANIFEST, ValueError):
        text = (folder / MANIFEST).read_text("utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Versioned).version) != VERSION:
            raise FirstbyteError(
                f"it has format version {version}, and this firstbyte reads {VERSION}."
            )
        return msgspec.json.decode(text, type=Manifest)


def write(folder: Path, saved: SavedCase, actual: Array | None) -> None:
    model, inputs = saved.case
    tensors = dict(zip(_input_stems(model), (inputs[t.name] for t in model.inputs), strict=True))
    tensors |= {"expected": saved.expected} | ({} if actual is None else {"actual": actual})
    layer = model.layers[0] if len(model.layers) == 1 else None
    (folder / HEADER).write_text(c_header(tensors, layer))
    if isinstance(layer, Weighted):
        tensors |= {"weights": layer.weights, "bias": layer.bias}
    for stem, values in tensors.items():
        for suffix in "bin", "hex":
            codes.write(folder / f"{stem}.{suffix}", values, stem)
    model_file.write(model, folder / MODEL)
    (folder / MANIFEST).write_bytes(
        msgspec.json.format(msgspec.json.encode(saved.manifest)) + b"\n"
    )


def free_folder(parent: Path, name: str) -> Path:
    """One that is new or holds only an earlier case: with this name, or a number after it."""
    name = re.sub(r"[^\w.@-]+", "_", name, flags=re.ASCII)[:120]
    folders = (parent / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(filter(_is_replaceable, folders))


def _is_replaceable(folder: Path) -> bool:
    if folder.is_symlink() or not folder.exists():
        return not folder.is_symlink()
    try:
        _read_manifest(folder)
    except FirstbyteError:
        return False
    return all(path.is_file() and _OURS.fullmatch(path.name) for path in folder.iterdir())


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Give an empty folder, which takes this one's place once it is filled."""
    with scratch(folder.parent) as stage, about(folder):
        (draft := stage / "draft").mkdir()
        yield draft
        earlier = [(folder, stage / "earlier")] if folder.exists() else []
        rename_all([*earlier, (draft, folder)])


def _input_stems(model: Model) -> list[str]:
    return [f"input{slot + 1 if slot else ''}" for slot in range(len(model.inputs))]
