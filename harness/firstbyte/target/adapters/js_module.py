from .function import JsModule as JsModule  # noqa: PLC0414
