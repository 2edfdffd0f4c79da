import json
from pathlib import Path

import firstbyte


def gestures():
    saved = json.loads(Path(__file__).with_name("weights.json").read_text())
    net = firstbyte.Builder("gestures")
    net.input((16,))
    net.dense("hidden", **saved["hidden"], multiplier=46603, shift=25, relu=True)
    net.dense("scores", **saved["scores"], shift=0, dtype="int32")
    return net.build()
