"""The one place that finds and runs outside tools."""

import os
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..errors import FirstbyteError, about
from .program import run


@dataclass(frozen=True)
class Tool:
    variable: str
    """The environment variable that overrides the default."""
    default: str
    package: str
    """Debian's."""

    @property
    def command(self) -> tuple[str, ...]:
        setting = os.environ.get(self.variable, "").strip() or self.default
        program, *options = [setting] if shutil.which(setting) else shlex.split(setting)
        found = shutil.which(program)
        if found is None:
            raise FirstbyteError(
                f"{program} was not found. Install it (on Debian: apt-get install {self.package}), "
                f"or set {self.variable} to its path."
            )
        return str(Path(found).absolute()), *options

    @property
    def version(self) -> str:
        return self("--version").decode(errors="replace").partition("\n")[0].strip()

    def __call__(self, *arguments: str | Path, cwd: Path | None = None) -> bytes:
        """Run it and return what it printed. Its errors reach the user as it worded them."""
        command = [*self.command, *map(str, arguments)]
        with about(command[0]):
            done = run(command, cwd=cwd)
        if done.returncode:
            printed = (done.stderr or done.stdout).decode(errors="replace").rstrip()
            raise FirstbyteError(f"{Path(command[0]).name} failed ({done.returncode}):\n{printed}")
        return done.stdout


CC = Tool("CC", "cc", "gcc")
CXX = Tool("CXX", "c++", "g++")
VERILATOR = Tool("VERILATOR", "verilator", "verilator")
NODE = Tool("NODE", "node", "nodejs")
