import tomllib
from pathlib import Path

import pytest

import firstbyte
from firstbyte.cli import main, scaffold
from firstbyte.formats import config
from firstbyte.target import registry
from networks import tiny

TOML = Path(config.NAME)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("kind", scaffold.names())
def test_each_starter_is_a_valid_project_whatever_the_models_path(kind):
    path = 'my "modèl\\ 😀.npz'
    firstbyte.save(tiny(), path)
    assert main(["init", kind, "--model", path, "--name", "my-port"]) == 0
    (suite,) = config.read_suites(TOML).values()
    assert suite.model == path
    assert all(registry.find(name) for name in suite.targets)


@pytest.mark.parametrize("kind", ["js", "python"])
def test_a_stub_runs_and_says_what_is_missing(kind, capsys):
    assert main(["init", kind]) == 0
    command = capsys.readouterr().out.splitlines()[-1].split()
    assert main([*command[1:], "--random", "1"]) == 2
    assert "mine gave no conv1, pool1, conv2, pool2, dense1 and logits" in capsys.readouterr().out


def test_what_is_there_is_kept(capsys):
    old = b'\xef\xbb\xbf# mine\r\n[suites.old]\r\nmodel = "mnist_cnn"'
    TOML.write_bytes(old)
    Path("mine_port.py").write_text("precious")
    assert main(["init", "python"]) == main(["init", "JS", "--name", "web"]) == main(["init"]) == 0
    assert "added to firstbyte.toml\nkept your mine_port.py" in capsys.readouterr().out

    assert Path("mine_port.py").read_text() == "precious"
    new = TOML.read_bytes()
    assert new.startswith(old)
    assert new.count(b"\n") == new.count(b"\r\n")
    assert [*tomllib.loads(new.decode("utf-8-sig"))["targets"]] == ["mine", "web"]


@pytest.mark.parametrize(
    ("present", "arguments", "message"),
    [
        ("", ["cobol"], "There is no kind 'cobol'. Choose from: "),
        ("", ["js", "--name", "../up"], "'../up' cannot be a name"),
        ("", ["js", "--name", "ref"], "There is a target 'ref' already"),
        ("", ["js", "--model", "absent.npz"], "absent.npz: No such file"),
        ("[suites.mine]", ["js"], "has [suites.mine] already"),
        ("targets = {}", ["js"], "firstbyte.toml cannot be added to"),
        ("[oops", ["js"], "firstbyte.toml: "),
    ],
)
def test_a_refusal_writes_nothing(capsys, present, arguments, message):
    TOML.write_text(present)
    before = files()
    assert main(["init", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert files() == before


def test_targets_lists_configured_ones_with_what_they_lack(capsys, monkeypatch):
    monkeypatch.setattr(registry, "names", lambda: ["js", "some", "gone"])
    Path("some.py").touch()
    TOML.write_text(
        '[targets.some]\nkind = "python"\nmodule = "some.py"\nany_model = true\n'
        f"operators = {[*firstbyte.model.layers.OPERATORS[1:]]}\n"
        '[targets.gone]\nkind = "js"\nmodule = "gone.mjs"\n'
    )
    assert main(["targets"]) == 0
    listing = " ".join(capsys.readouterr().out.split())
    assert "runs every operator, in int8, uint8 and int32 rounds as float32, tflm" in listing
    assert "some load() in some.py runs every operator but conv uses Python 3." in listing
    assert f"unavailable: {Path('gone.mjs').absolute()}: No such file" in listing
