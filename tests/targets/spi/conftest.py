import shutil

import pytest

from firstbyte_targets.spi import HDL, Engine


@pytest.fixture
def plant(tmp_path):
    """The built-in engine, from a copy in which each old text is replaced by its new one."""

    def plant(*changes):
        hdl = shutil.copytree(HDL, tmp_path / "my hdl")
        for old, new in changes:
            (path,) = [path for path in hdl.iterdir() if old in path.read_text()]
            assert path.read_text().count(old) == 1
            path.write_text(path.read_text().replace(old, new))
        return Engine(hdl, quick=True)

    return plant
