"""Stands in for the hardware: runs three inputs, and writes the RAM after each as $writememh does.

The RAM has 32-bit words. Feature maps lie channel by channel, and each row starts on a word.
"""

import json
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
W = {key: np.array(value) for key, value in json.loads((HERE / "weights.json").read_text()).items()}


def conv(x, name):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, 1)[1:-1], (3, 3), (1, 2))
    sums = np.einsum("ihwyx,oiyx->ohw", windows, W[f"{name}.weight"])
    return sums + W[f"{name}.bias"][:, None, None]


def run(image):
    conv1 = np.clip(conv(image, "conv1") >> 7, 0, 127)
    conv2 = np.clip((conv(conv1, "conv2") * 91 + 8192) >> 14, -128, 127)
    pool = conv2.reshape(-1, 3, 2, 3, 2).max(axis=(2, 4))
    fc = W["fc.weight"] @ pool.ravel() + W["fc.bias"]
    return {0x000: image, 0x040: conv1, 0x100: conv2, 0x200: pool, 0x300: fc}


def words(values):
    if values.ndim == 1:
        return [f"{value & 0xFFFFFFFF:08x}" for value in values]
    rows = [[f"{value & 0xFF:02x}" for value in row] for row in np.concatenate(values)]
    cells = [cell for row in rows for cell in row + ["xx"] * (-len(row) % 4)]
    return ["".join(reversed(cells[i : i + 4])) for i in range(0, len(cells), 4)]


(HERE / "dump").mkdir(exist_ok=True)
for case, image in enumerate(np.random.default_rng(0).integers(-128, 128, (3, 1, 6, 6))):
    blocks = [f"@{at // 4:x}\n{' '.join(words(values))}\n" for at, values in run(image).items()]
    (HERE / "dump" / f"case{case}.mem").write_text("".join(blocks))
