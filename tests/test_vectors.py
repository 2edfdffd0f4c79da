import numpy as np
import pytest

import firstbyte
from firstbyte.formats.bundled import VECTORS


@pytest.mark.parametrize(("name", "least"), [("fashion_cnn", 85), ("mnist_cnn", 95)])
def test_the_demo_models_classify_their_test_images(name, least):
    labels = np.load(VECTORS / "inputs" / f"{name}_labels.npy")
    assert len(labels) == 100
    assert np.count_nonzero(firstbyte.run(name)["logits"].argmax(axis=1) == labels) >= least


def test_there_are_120_golden_stages():
    """firstbyte.toml compares them on every target."""
    assert sum(path.stem != "input" for path in VECTORS.glob("golden/*/*/*.bin")) == 120
