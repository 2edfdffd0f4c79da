"""The object cache must never serve a stale build, and should seldom make a needless one."""

import ctypes
import shutil

import pytest

from firstbyte import FirstbyteError
from firstbyte.target.adapters.c import Recipe
from firstbyte.target.adapters.c.toolchain import host


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRSTBYTE_CACHE", str(tmp_path / "a caché"))
    root = tmp_path / "my src"
    for folder in "first", "sécond #$ dir":
        (root / folder).mkdir(parents=True)
    (root / "sécond #$ dir/n.h").write_text("#define N 1\n")
    (root / "n.c").write_text('#include "n.h"\nint fb_n(void) { return N; }\n')
    (root / "other.c").write_text("int other;\n")
    return root


def recipe(root):
    return Recipe(host(), root, sorted(root.glob("*.c")), [root / "first", root / "sécond #$ dir"])


def value(root):
    library = recipe(root).linked("n", recipe(root).objects([]), shared=True)
    return ctypes.CDLL(library).fb_n()


def test_a_copy_with_one_file_changed_compiles_only_that(root, tmp_path):
    copy = shutil.copytree(root, tmp_path / "copy")
    (copy / "other.c").write_text("int changed;\n")
    before, after = recipe(root).objects([]), recipe(copy).objects([])
    assert [a == b for a, b in zip(before, after, strict=True)] == [True, False]


def test_headers_count_as_they_change_and_come_and_go(root):
    header, far = root / "sécond #$ dir/n.h", root.parent / "far.h"
    for file, text, expected in [
        (header, "#define N 1", 1),
        (header, "#define N 2", 2),
        (far, "#define N 3", 2),
        (header, '#include "../../far.h"', 3),
        (far, "#define N 4", 4),
        (root / "first/n.h", "#define N 5", 5),
        (root / "n.h", "#define N 6", 6),
    ]:
        file.write_text(text)
        assert value(root) == expected
    (root / "n.h").unlink()
    assert value(root) == 5


def test_a_file_that_the_assembler_includes_counts(root):
    (root / "n.c").write_text(
        r"""__asm__(".pushsection .rodata; fb_blob: .incbin \"n.bin\"; .popsection");
        extern const char fb_blob[] __attribute__((visibility("hidden")));
        int fb_n(void) { return fb_blob[0]; }"""
    )
    for number in 7, 8:
        (root / "n.bin").write_bytes(bytes([number]))
        assert value(root) == number


def test_flags_and_the_compilers_version_count(root, tmp_path, monkeypatch):
    compiler, objects = tmp_path / "my cc", set()
    monkeypatch.setenv("CC", str(compiler))
    for version, flags in (1, ""), (22, ""), (22, "-fwrapv"):
        compiler.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo {version} || exec cc "$@"\n')
        compiler.chmod(0o755)
        monkeypatch.setenv("CFLAGS", flags)
        objects.add(recipe(root).objects([])[0])
    assert len(objects) == 3


def test_a_header_edited_during_its_build_does_not_poison_the_cache(root, tmp_path, monkeypatch):
    compiler = tmp_path / "cc"
    edit = 'case "$*" in *" n.c "*) echo "#define N 2" > s*/n.h;; esac'
    compiler.write_text(f'#!/bin/bash\ncc "$@" && {edit}\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))
    with pytest.raises(FirstbyteError, match="changed as it was built"):
        value(root)


def test_what_fails_to_link_is_named_once_with_the_remedy(root):
    (root / "n.c").write_text("int uart(void);\nint fb_n(void) { return uart() + uart(); }")
    with pytest.raises(FirstbyteError, match=r"(?s)undefined ref.*Nothing defines uart\. Add to"):
        value(root)
