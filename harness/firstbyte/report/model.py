"""A model as a table for the terminal."""

from ..model import Model, Tensor, format_shape
from .words import count, table


def model_text(model: Model) -> str:
    def row(tensor: Tensor, op: str, reads: str = "", macs: int = 0) -> list[str]:
        quantization = [tensor.dtype, f"{tensor.scale:.9g}", str(tensor.zero_point)]
        work = f"{macs:,}" if macs else ""
        index = [str(model.origin.tensors[tensor.name])] if model.origin else []
        return [tensor.name, *index, op, reads, format_shape(tensor.shape), *quantization, work]

    rows = [
        [
            "layer",
            *["tensor"] * bool(model.origin),
            "op",
            "reads",
            "shape",
            "type",
            "scale",
            "zero point",
            "MACs",
        ]
    ]
    rows += [row(tensor, "") for tensor in model.inputs]
    rows += [
        row(layer.output, layer.op, ",".join(source.name for source in layer.inputs), layer.macs)
        for layer in model.layers
    ]
    macs = sum(layer.macs for layer in model.layers)
    headline = (
        f"{model.name}: {count(len(model.layers), 'layer')}, {model.arithmetic} arithmetic, "
        f"{count(macs, 'MAC')} and {count(model.nbytes, 'output byte')} an input"
    )
    return "\n".join([headline, *model.notes, "", *table(rows)])
