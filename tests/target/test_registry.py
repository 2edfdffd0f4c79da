import pytest

import firstbyte
from firstbyte import FirstbyteError
from firstbyte.target import registry
from networks import edited, tiny


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    registry._entry_points.cache_clear()
    yield
    registry._entry_points.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(entry):
        info = tmp_path / "board-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: board\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[firstbyte.targets]\n{entry}\n")
        (tmp_path / "board_plugin.py").write_text(
            "from firstbyte_targets.ref import Reference\n"
            "class Board(Reference): name, foreign = 'board', True\n"
        )
        monkeypatch.syspath_prepend(tmp_path)

    return install


def test_an_installed_plugin_runs(install):
    install("board = board_plugin:Board")
    assert firstbyte.check(tiny(), targets="ref,board")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("x = board_plugin:Nope", "The plugin x = board_plugin:Nope did not load"),
        ("x = builtins:dict", "The plugin x = builtins:dict must be an instance"),
        ("x = board_plugin:Board", "calls itself 'board'"),
        ("c = board_plugin:Board", "Two plugins claim the target 'c'"),
    ],
)
def test_a_wrong_plugin_is_named(install, entry, message):
    install(entry)
    with pytest.raises(FirstbyteError, match=message):
        registry.find("x")


def test_a_registered_target_runs_and_is_listed():
    firstbyte.register(edited("mine"))
    assert firstbyte.check(tiny(), targets="ref,mine")
    with pytest.raises(FirstbyteError, match=r"no target 'yours'. Choose from: .*rtl.*mine"):
        firstbyte.check(tiny(), targets="ref,yours")


@pytest.mark.parametrize(
    ("target", "message"),
    [(edited("c"), "already"), (edited("a,b"), "needs a `name`"), (object, "must be an instance")],
)
def test_a_wrong_target_is_refused_as_it_registers(target, message):
    with pytest.raises(FirstbyteError, match=message):
        firstbyte.register(target)
