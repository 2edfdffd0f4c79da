import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError
from firstbyte.formats.inputs import from_seed, read_labels
from networks import edited, tiny

INPUTS = from_seed(tiny(), 3, 0)


@pytest.mark.parametrize(
    "text",
    [
        "2\n0\n3\n",
        "\ufefflabel\r\n2\r\n\r\n0\r\n3",
        "2, 0, 3",
        "2.000e+00\n0.0\n3.\n",
        "label,file\n0,random_001\n2,random_000\n3,random_002",
        ",label\n0,2\n1,0\n2,3\n",
        "Labels\nfile;class\nRANDOM_001.png;0\nrandom_000.png;2\nrandom_002.png;3\nother.png;1\n",
        '"random_000" 2\nrandom_001\t0  # a shirt\nrandom_002,3\n',
    ],
)
def test_text_as_people_save_it(text, tmp_path):
    (tmp_path / "labels.csv").write_text(text, "utf-8")
    assert read_labels(tmp_path / "labels.csv", INPUTS, 4).tolist() == [2, 0, 3]


def test_arrays_plain_or_one_hot(tmp_path):
    np.savez(tmp_path / "set.npz", x=np.zeros((3, 48)), y=np.eye(4)[[2, 0, 3]])
    for source in tmp_path / "set.npz", [2, 0, 3], [[2], [0], [3]]:
        assert read_labels(source, INPUTS, 4).tolist() == [2, 0, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2\n0\n", "there are 2 labels for 3 inputs"),
        ("2\n0\n4\n", "4 is no class of the model's, 0 to 3"),
        ("2\ncat\n3\n", "'cat' does not end in a class's number"),
        ("random_000 2\nrandom_002 1", "it has no labels for random_001"),
    ],
)
def test_wrong_labels_are_refused_by_name(text, message, tmp_path):
    (tmp_path / "labels.txt").write_text(text)
    with pytest.raises(FirstbyteError, match=f"labels.txt: {message}"):
        read_labels(tmp_path / "labels.txt", INPUTS, 4)


def test_each_target_gets_its_own_accuracy():
    def always_9(case, layer, codes):
        if layer == "class":
            codes[...] = 9

    ranked = np.argsort(-firstbyte.run("mnist_cnn", random=80)["logits"].astype(int), kind="stable")
    labels = ranked[np.arange(80), np.arange(80) % 10]
    result = firstbyte.check("mnist_cnn", targets=[edited("x", always_9)], random=80, labels=labels)
    ours, theirs = (target.accuracy for target in result.targets)
    assert (ours.inputs, ours.top1, ours.top5) == (80, 0.1, 0.5)
    assert theirs.top1 == np.mean(labels == 9)
    assert "ref  top-1 10.00%  top-5 50.00%  of 80 inputs" in firstbyte.to_text(result)
