"""Layers as the structs of firstbyte_kernels.h."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cffi
import numpy as np

import firstbyte_firmware

from ...model import Array, Layer
from ...model.layers import Conv, Dense, MaxPool, Weighted

INCLUDE = Path(firstbyte_firmware.__file__).parent / "include"


def declarations() -> cffi.FFI:
    """The public headers, less their preprocessor lines, which cffi does not read."""
    ffi = cffi.FFI()
    for header in "firstbyte_kernels.h", "firstbyte_bench.h":
        text = (INCLUDE / header).read_text("utf-8")
        ffi.cdef(re.sub(r"#ifdef __cplusplus[^#]*|^#.*|__attr.*\)", "", text, flags=re.MULTILINE))
    return ffi


def fields(layer: Layer, pointer: Callable[[str, Array], Any]) -> dict[str, Any]:
    """The members of fb_<op>_layer. `pointer` gives an array's address as a C type."""
    source, members = layer.inputs[0], dict[str, Any]()
    if isinstance(layer, Dense):
        members.update(inputs=source.size, outputs=layer.output.size)
    if isinstance(layer, Conv | MaxPool):
        window = layer.window
        (top, _), (left, _) = window.padding
        members.update(
            input=source.shape,
            output=layer.output.shape,
            window=(*window.kernel, *window.stride, *window.dilation, top, left),
        )
    if isinstance(layer, Weighted):
        members.update(
            weights=pointer("int8_t", layer.weights),
            bias=pointer("int32_t", layer.bias),
            **({"groups": layer.groups} if isinstance(layer, Conv) else {}),
            quantization={
                "input_scale": source.scale,
                "output_scale": layer.output.scale,
                "weight_scales": pointer("float", np.resize(layer.weight_scales, len(layer.bias))),
                "input_zero_point": source.zero_point,
                "output_zero_point": layer.output.zero_point,
                "output_min": layer.clamp[0],
                "output_max": layer.clamp[1],
            },
        )
    return members
