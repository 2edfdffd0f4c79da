"""`js`: the JavaScript port, under node."""

from pathlib import Path

from firstbyte.model.layers import OPERATORS
from firstbyte.target.adapters.function import Function, JsModule

PORT = Path(__file__).with_name("port")


class Port(JsModule):
    name = "js"
    description = "the JavaScript port, under node"
    operators = OPERATORS
    dtypes = ("int8", "uint8", "int32")
    arithmetics = ("float32", "tflm", "litert", "single", "ztaq", "ztaq-v0", "ztaq-v1")

    def __init__(self, port: Path = PORT) -> None:
        settings = Function(kind="js", module=port / "index.mjs", any_model=True, isolates=True)
        super().__init__(settings, port)
