"""`dump:PATH`: files recorded from a board or a simulator, or golden files."""

from pathlib import Path

from firstbyte.target.adapters.dump import Recording


class Dump(Recording):
    name = "dump"
    description = "dump:PATH reads recorded files, an .npz or an FB_TAP log"

    def with_argument(self, argument: str, folder: Path) -> "Dump":
        return Dump(folder / Path(argument).expanduser() if argument else None)
