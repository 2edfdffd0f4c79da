"""Shards join into the whole run's result, and a missing cell is never a pass."""

import json
from pathlib import Path

import pytest

import firstbyte
from firstbyte import TargetFailure
from firstbyte.cli import main
from networks import edited, flip, tiny


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, *targets, **options):
    result = firstbyte.check(tiny(), targets=["ref", *targets], random=9, shrink=False, **options)
    Path(name).write_text(firstbyte.to_json(result))
    return name


def essentials(result):
    """Without the diagnosis, which is drawn from one shard's evidence."""
    plain = json.loads(firstbyte.to_json(result), parse_float=lambda text: round(float(text), 9))
    for pair in plain["pairs"]:
        del pair["closeup"], pair["pattern"], pair["causes"], pair["working"]
        pair["not_compared"] = {
            (g["layer"], g["reason"], g["inputs"]) for g in pair["not_compared"]
        }
    return plain


def crash(case, layer, codes):
    if (case, layer) == ("random_004", "pool"):
        raise TargetFailure("the board reset")


def ladder(low, high):
    return [edited("low", flip(*low)), edited("high", flip(*high), builds_on="low")]


@pytest.mark.parametrize(
    ("targets", "options", "suspects"),
    [
        ([edited("x")], {"labels": [0, 1, 2] * 3, "layers": "conv,logits"}, []),
        ([edited("x", flip((1, "logits", 0), (5, "conv", 7), (7, "conv", 2)))], {}, ["x"]),
        ([edited("x", crash), edited("y")], {}, ["x"]),
        ([edited("x", lambda case, layer, _: (case, layer) != ("random_008", "pool"))], {}, []),
        ([edited("x", lambda case, layer, _: layer != "class" or case < "random_006")], {}, []),
        # One shard alone would accuse the higher rung.
        (ladder([(8, "conv", 0)], [(0, "pool", 0)]), {}, ["low"]),
        (ladder([(8, "conv", 0)], [(0, "pool", 0)]), {"isolate": True}, ["low", "high"]),
    ],
    ids=["equal", "diverged", "failed", "incomplete", "unpicked", "ladder", "isolated"],
)
def test_shards_join_into_the_unsharded_result(targets, options, suspects):
    shards = [saved(f"{part}.json", *targets, shard=f"{part}/3", **options) for part in (3, 1, 2)]
    whole = firstbyte.merge([saved("whole.json", *targets, **options)])
    assert whole.suspects == suspects
    assert essentials(firstbyte.merge(shards)) == essentials(whole)


def test_a_dumps_other_cases_are_not_unrequested_once_joined():
    firstbyte.golden(tiny(), "golden", random=9)
    shards = [saved(f"{part}.json", "dump:golden", shard=f"{part}/3") for part in (1, 2, 3)]
    assert "unrequested" not in firstbyte.to_json(firstbyte.merge(shards))


def test_a_missing_shard_is_not_a_pass(capsys):
    shards = [saved(f"slow-{part}.json", edited("x"), shard=f"{part}/3") for part in (1, 3)]
    assert main(["merge", *shards]) == 2
    assert "shard 2/3 is missing" in capsys.readouterr().out
    assert main(["merge", *shards, saved("quick.json", edited("x"))]) == 2
    assert "slow   missing  shard 2/3 is missing" in capsys.readouterr().out


def test_shards_of_different_checks_do_not_complete_one_another():
    shards = [saved(f"{n}.json", edited("x"), shard=f"{n}/2", seed=n) for n in (1, 2)]
    assert [cell.missing for cell in firstbyte.merge(shards).cells] == [
        "shard 2/2 is missing",
        "shard 1/2 is missing",
    ]


def test_the_same_shard_twice_is_an_error():
    shards = [saved(f"{name}.json", edited("x"), shard="1/2") for name in "ab"]
    with pytest.raises(firstbyte.FirstbyteError, match="a and b are both shard 1/2"):
        firstbyte.merge(shards)


def test_absent_empty_and_error_files_are_missing_cells(capsys):
    Path("empty.json").touch()
    assert main(["check", "no_such_model", "--json", "error.json"]) == 2
    cells = [saved("good.json", edited("x")), "absent.json", "empty.json", "error.json"]
    assert main(["merge", *cells, "--json", "all.json", "--html", "all.html"]) == 2
    assert capsys.readouterr().out.startswith("Of 4 cells: 3 missing and 1 equal.")
    assert Path("all.html").read_text().count('class="badge missing"') == 3
    assert firstbyte.merge(["all.json"]).verdict == "incomplete"


def test_the_worst_cell_gives_the_status():
    good, bad = (
        saved("good.json", edited("x")),
        saved("bad.json", edited("x", flip((0, "conv", 0)))),
    )
    assert main(["merge", good, saved("also.json", edited("y"))]) == 0
    assert main(["merge", good, bad, "absent.json"]) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_alone_gives_the_same_page(encoding):
    result = firstbyte.check(tiny(), targets=[edited("x", flip((0, "conv", 0)))], shrink=False)
    Path("a.json").write_text(firstbyte.to_json(result), encoding, newline="\r\n")
    assert firstbyte.to_html(firstbyte.merge(["a.json"])) == firstbyte.to_html(result)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "it is not JSON, or is cut short"),
        (lambda _: "[1, 2]", "it is not the --json of check"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "it has version 2"),
        (lambda text: text.replace('"seed"', '"sown"'), "it is a damaged result"),
        (lambda text: text.replace("diverged", "equal", 1), "its verdict does not fit its pairs"),
        (lambda text: text.replace("diverged", "equal"), "does not fit their layers"),
    ],
)
def test_damaged_or_foreign_json_is_one_message(damage, message, capsys):
    path = Path(saved("a.json", edited("x", flip((0, "conv", 0)))))
    path.write_text(damage(path.read_text()))
    assert main(["merge", "a.json"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("firstbyte: a.json: ")
    assert message in line


def test_an_input_is_never_overwritten():
    before = Path(saved("a.json", edited("x"))).read_bytes()
    assert main(["merge", "a.json", "--json", "./a.json"]) == 2
    assert Path("a.json").read_bytes() == before
