import json

import numpy as np

import firstbyte
from firstbyte.cli import main


def test_a_table_json_and_a_plot(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exact, cheap = (firstbyte.run("mnist_cnn", random=5, arithmetic=a) for a in ("tflm", "ztaq-v0"))
    np.save("labels.npy", exact["logits"].argmax(axis=1))
    command = "ablate mnist_cnn --random 5 --variants ztaq,ztaq-v0 --labels labels.npy"
    assert main([*command.split(), "--json", "a.json", "--plot", "a.svg"]) == 0

    result = json.loads((tmp_path / "a.json").read_text())
    assert result["accuracy"] == {"inputs": 5, "top1": 1, "top5": 1}
    for cost in result["variants"][1]["layers"]:
        gaps = np.abs(exact[cost["layer"]].astype(int) - cheap[cost["layer"]])
        assert np.isclose(cost["exact_match"], np.mean(gaps == 0))
        assert np.isclose(cost["mean_absolute_deviation"], gaps.mean())
    assert "top-5" in capsys.readouterr().out
    assert "ztaq-v0" in (tmp_path / "a.svg").read_text()
