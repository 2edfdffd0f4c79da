import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from firstbyte import FirstbyteError
from firstbyte.target.cache import KEPT_DAYS, _prune, cached


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRSTBYTE_CACHE", str(tmp_path / "a caché"))
    monkeypatch.delenv("CFLAGS", raising=False)
    return tmp_path / "a caché"


def test_parallel_runs_share_one_whole_build():
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.2)
        (folder / "out").write_text("whole")

    def use(_):
        return (cached("x", lambda: [1], build) / "out").read_text()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, range(4))) == ["whole"] * 4
    assert len(builds) == 1


def test_a_source_edited_during_its_build_does_not_poison_the_cache(cache):
    text = ["old"]
    with pytest.raises(FirstbyteError, match="changed as they built"):
        cached("x", lambda: list(text), lambda _: text.append("new"))
    assert not [path for path in cache.iterdir() if path.is_dir()]


def test_only_builds_that_have_long_been_unused_are_removed(cache):
    def use(name):
        return cached(name, lambda: [1], lambda _: None)

    used, unused, theirs = use("used"), use("unused"), cache / "notes"
    theirs.mkdir()
    long_ago = time.time() - (KEPT_DAYS + 1) * 24 * 3600
    for folder in used, unused, theirs:
        os.utime(folder, (long_ago, long_ago))
    _prune.cache_clear()  # as in a new process
    use("used")
    new = use("new")
    assert {path for path in cache.iterdir() if path.is_dir()} == {used, theirs, new}
