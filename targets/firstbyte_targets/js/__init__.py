"""`js`: the JavaScript port, under node."""

from pathlib import Path

from firstbyte.target.adapters.js_module import JsModule

PORT = Path(__file__).with_name("port")


class Port(JsModule):
    name = "js"
    description = "the JavaScript port, under node"
    operators = ("conv", "dense", "max_pool")
    dtypes = ("int8",)
    arithmetics = ("float32",)

    def __init__(self, port: Path = PORT) -> None:
        super().__init__(port / "index.mjs")
