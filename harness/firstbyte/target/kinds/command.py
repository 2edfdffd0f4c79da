"""kind = "command": any command that reads an input file and writes a dump."""

from pathlib import Path
from typing import Literal

from ...errors import FirstbyteError
from ...formats.dumps import DumpMap, Place
from ...formats.layout import Layout
from ..adapters.dump.command import Command
from . import Kind


class Settings(Kind, frozen=True, kw_only=True):
    run: str | list[str]
    build: str | list[str] | None = None
    input_format: Literal["bin", "npy", "hex", "h", "txt"] = "bin"
    input_layout: Layout = "hwc"
    map: dict[str, Place] = {}  # noqa: RUF012 (msgspec copies it)

    def target(self, folder: Path) -> Command:
        if any(".." in Path(place.file or "").parts for place in self.map.values()):
            raise FirstbyteError("its map must stay within {out}, where no file can be stale.")
        target = Command(folder, self.run, self.build, self.input_format, self.input_layout)
        target.map = DumpMap.of(self.map)
        return target
