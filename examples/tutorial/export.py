"""Write the trained network's weights as src/weights.h."""

from pathlib import Path

import numpy as np

import firstbyte

lines = []
for layer in firstbyte.load("fashion_cnn").layers:
    if layer.op in ("conv", "dense"):
        name, before, after = layer.name.upper(), layer.inputs[0], layer.output
        scale = np.float32(before.scale) * layer.weight_scales[0] / np.float32(after.scale)
        weights, bias = (",".join(map(str, each.flat)) for each in (layer.weights, layer.bias))
        lines += [
            f"static const int8_t {name}_WEIGHTS[] = {{{weights}}};",
            f"static const int32_t {name}_BIAS[] = {{{bias}}};",
            f"static const struct layer {name} = {{{name}_WEIGHTS, {name}_BIAS, {len(layer.bias)},",
            f"    {before.zero_point}, {after.zero_point}, {scale:.9g}f}};",
        ]
(Path(__file__).parent / "src/weights.h").write_text("\n".join(lines) + "\n")
