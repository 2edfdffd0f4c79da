"""JSON for other programs."""

import json

import msgspec

from ..compare.result import VERSION, Result
from ..model import Model


def to_json(result: Result) -> str:
    return _encode(result)


def error_json(message: str) -> str:
    """Stands in for the result of a check that could not be made."""
    return _encode(
        {"version": VERSION, "verdict": "incomplete", "suspects": [], "pairs": [], "error": message}
    )


def model_json(model: Model) -> str:
    layers = [
        {
            **msgspec.structs.asdict(layer.output),
            "op": layer.op,
            "inputs": [source.name for source in layer.inputs],
            "macs": layer.macs,
        }
        for layer in model.layers
    ]
    return _encode({"version": VERSION, **msgspec.structs.asdict(model), "layers": layers})


def _encode(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), indent=2) + "\n"
