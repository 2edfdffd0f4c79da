"""Write the demo CNN as the firmware wants it: weights.bin, and firmware/model.h."""

from pathlib import Path

import numpy as np

import firstbyte

here = Path(__file__).parent
blob, lines = b"", []
for layer in firstbyte.load("fashion_cnn").layers:
    if layer.op in ("conv", "dense"):
        source, output = layer.inputs[0], layer.output
        matrix = layer.weights.reshape(len(layer.bias), -1).T  # K×N
        weights_at = len(blob)
        blob += matrix.tobytes() + bytes(-matrix.size % 4)
        multiplier = np.float32(source.scale) * layer.weight_scales[0] / np.float32(output.scale)
        fields = [*matrix.shape, weights_at, len(blob), f"{float(multiplier).hex()}f"]
        fields += [source.zero_point, output.zero_point]
        lines.append(
            f"static const struct layer {layer.name} = {{{', '.join(map(str, fields))}}};\n"
        )
        blob += layer.bias.astype("<i4").tobytes()

(here / "weights.bin").write_bytes(blob)
(here / "firmware" / "model.h").write_text("".join(lines))
