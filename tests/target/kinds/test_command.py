import gc
import json
import os
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

import firstbyte
from firstbyte import FirstbyteError
from firstbyte.formats.inputs import from_seed
from firstbyte.target.adapters.dump.command import with_variables
from networks import tiny

COPY = 'cp golden/"$FIRSTBYTE_CASE"/* {out}'


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    """Golden files for the command to copy, with awkward names for every folder."""
    for name in "my prôject", "$(touch hacked) 'tmp\"":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "my prôject")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / name))
    firstbyte.golden(tiny(), "golden", random=2, format="hex")


def configure(**settings):
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    Path("firstbyte.toml").write_text(f'[targets.x]\nkind = "command"\n{keys}')


def check(timeout=None, **settings):
    configure(**settings)
    return firstbyte.check(tiny(), targets="x", random=2, timeout=timeout)


def test_it_builds_once_gets_each_input_and_leaves_nothing_behind():
    Path("golden/random_001/pool.hex").write_text("00 " * 18)
    same = 'cmp {input} golden/"$FIRSTBYTE_CASE"/input.hex'
    result = check(
        build="echo >> builds; touch {build}/made",
        run=f"test -e {{build}}/made\n{same}\n{COPY}",
        input_format="hex",
    )
    first = result.pairs[0].first
    assert (first.input, first.layer, result.suspects) == ("random_001", "pool", ["x"])
    assert Path("builds").read_text() == "\n"
    gc.collect()
    assert not [*Path(tempfile.gettempdir()).iterdir()]


def test_the_input_may_have_its_channels_first():
    check(run="cp {input} .; " + COPY, input_layout="chw")
    codes = firstbyte.load_inputs(tiny(), random=2)["input"][1]
    assert Path("input.bin").read_bytes() == codes.transpose(2, 0, 1).tobytes()


def test_an_earlier_inputs_files_are_never_read():
    result = check(run=f"test -e ran || {COPY}; touch ran; echo lazy")
    failure = result.targets[1].failure
    assert (result.verdict, failure.input) == ("failed", "random_001")
    assert (failure.detail, failure.output[-4:]) == ("it wrote nothing to {out}", "lazy")


def test_a_copy_of_the_input_is_no_dump():
    assert check(run="cp {input} {out}").targets[1].failure.detail == "it wrote no layer to {out}"


@pytest.mark.parametrize(("end", "kind"), [("exit 3", "failed"), ("sleep 60", "hung")])
def test_a_failure_is_a_finding_with_what_it_printed(end, kind):
    result = check(run=f"{COPY}; echo no licence >&2; {end}", timeout=2 if kind == "hung" else None)
    failure = result.targets[1].failure
    assert (result.verdict, failure.kind, failure.input) == ("failed", kind, "random_000")
    assert "no licence" in failure.output


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"run": "true", "build": "echo bad syntax; false"}, "status 1.\nbad syntax"),
        ({"run": "no-such-simulator"}, "did not find a program of `run`: no-such-simulator"),
        (
            {"run": COPY + "; echo 0 xx 0 0 > {out}/logits.hex"},
            "On random_000: {out}/logits.hex holds x",
        ),
        ({"run": COPY, "map.conv.file": "../../old.bin"}, "must stay within {out}"),
    ],
)
def test_what_cannot_be_run_or_read_is_an_error(settings, message):
    with pytest.raises(FirstbyteError) as caught:
        check(**settings)
    assert message in str(caught.value)


def test_an_inputs_name_stays_text():
    name = "a b;$(touch hacked)`touch hacked`"
    Path("golden/random_000").rename(f"golden/{name}")
    configure(run=COPY)
    assert firstbyte.check(
        tiny(), replace(from_seed(tiny(), 1, 0), name=lambda _: name), targets="x"
    )
    assert not Path("hacked").exists()


@pytest.mark.parametrize(
    "command",
    [
        "printf %s +{out}/a",
        'printf %s "+{out}/a"',
        "printf %s '+{out}/a'",
        ["printf", "%s", "+{out}/a"],
    ],
)
def test_a_path_stays_one_word_however_it_is_quoted(command):
    path = "*  $(echo no) '\"\\"
    environment = os.environ | {"FIRSTBYTE_OUT": path}
    printed = subprocess.check_output(with_variables(command), shell=True, env=environment)
    assert printed.decode() == f"+{path}/a"


def test_diff_runs_it_without_a_model():
    configure(run=COPY)
    assert firstbyte.diff("golden", "x").pairs[0].bytes_compared == 2 * (72 + 18 + 4)


def test_a_bench_that_reads_another_input_is_not_accused():
    with pytest.raises(FirstbyteError, match=r"random_001: .* is not the input that it was given"):
        check(run="cp golden/random_000/* {out}")
    assert check(run=COPY + "; cp {input} {out}", input_format="hex", input_layout="chw")
