"""kind = "dump": recorded files, with a map of where each layer lies in them."""

from pathlib import Path

from ...formats.dumps import DumpMap, Place
from ..adapters.dump import Recording
from . import Kind


class Settings(Kind, frozen=True, kw_only=True):
    path: Path
    map: dict[str, Place] = {}  # noqa: RUF012 (msgspec copies it)

    def target(self, folder: Path) -> Recording:
        target = Recording(self.path)
        target.map = DumpMap.of(self.map)
        return target
