import time
from concurrent.futures import ThreadPoolExecutor

import cffi
import pytest

from firstbyte import FirstbyteError
from firstbyte.target.adapters.c_build import shared_library
from firstbyte.target.cache import cached


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRSTBYTE_CACHE", str(tmp_path / "a caché"))
    monkeypatch.delenv("CFLAGS", raising=False)
    return tmp_path / "a caché"


@pytest.fixture
def source(tmp_path):
    (tmp_path / "my src").mkdir()
    (tmp_path / "far.h").write_text("#define N 1\n")
    path = tmp_path / "my src" / "n.c"
    path.write_text('#include "../far.h"\nint n(void) { return N; }\n')
    return path


def value(library):
    ffi = cffi.FFI()
    ffi.cdef("int n(void);")
    return ffi.dlopen(str(library)).n()


def test_the_same_content_is_built_once(source, cache, caplog):
    caplog.set_level("INFO")
    library = shared_library("n", [source], [])
    source.touch()
    assert shared_library("n", [source], []) == library
    assert library.is_relative_to(cache)
    assert caplog.messages == ["building n"]


def test_a_header_outside_every_include_folder_counts(source):
    assert value(shared_library("n", [source], [])) == 1
    (source.parent.parent / "far.h").write_text("#define N 2\n")
    assert value(shared_library("n", [source], [])) == 2


def test_flags_count(source, monkeypatch):
    before = shared_library("n", [source], [])
    monkeypatch.setenv("CFLAGS", "-fwrapv")
    assert shared_library("n", [source], []) != before


def test_the_compilers_version_counts(source, tmp_path, monkeypatch):
    compiler = tmp_path / "my cc"
    monkeypatch.setenv("CC", str(compiler))
    libraries = set()
    for version in 1, 22:
        compiler.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo {version} || exec cc "$@"\n')
        compiler.chmod(0o755)
        libraries.add(shared_library("n", [source], []))
    assert len(libraries) == 2


def test_compiler_errors_arrive_as_printed_and_are_not_cached(source, cache):
    source.write_text("int n(void) { return nothing; }\n")
    with pytest.raises(FirstbyteError, match=r"n\.c:1:\d+: error: .*nothing"):
        shared_library("n", [source], [])
    assert not [path for path in cache.iterdir() if path.is_dir()]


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
