"""JSON for other programs."""

import json

import msgspec

from ..compare.ablation import Ablation
from ..compare.matrix import Cell, Matrix
from ..compare.result import VERSION, Result
from ..diagnose.versus import Versus
from ..model import Model


def to_json(result: Result | Matrix | Cell | Ablation | Versus) -> str:
    return _encode(result)


def error_json(message: str) -> str:
    """Stands in for the result of a check that could not be made."""
    return _encode(
        {"version": VERSION, "verdict": "incomplete", "suspects": [], "pairs": [], "error": message}
    )


def model_json(model: Model) -> str:
    tensors = model.origin.tensors if model.origin else {}
    layers = [
        {
            **msgspec.structs.asdict(layer.output),
            "op": layer.op,
            "inputs": [source.name for source in layer.inputs],
            "macs": layer.macs,
            "tensor": tensors.get(layer.name),
        }
        for layer in model.layers
    ]
    inputs = [{**msgspec.structs.asdict(t), "tensor": tensors.get(t.name)} for t in model.inputs]
    plain = {name: getattr(model, name) for name in ("name", "arithmetic", "outputs", "notes")}
    return _encode({"version": VERSION, **plain, "inputs": inputs, "layers": layers})


def _encode(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), indent=2) + "\n"
