"""The demo models and their images, which are installed with firstbyte."""

from pathlib import Path

import firstbyte_vectors

VECTORS = Path(firstbyte_vectors.__file__).parent
MODELS = {path.stem: path for path in sorted(VECTORS.glob("models/*.npz"))}
INPUTS = {name: VECTORS / "inputs" / f"{name}.npy" for name in MODELS}
