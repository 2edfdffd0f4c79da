"""C or C++ with its model compiled in."""

from pathlib import Path

from ..adapters.c.compiled_model import CompiledModel
from ..adapters.c.settings import Configured, CSettings


class UsersModel(Configured, CompiledModel):
    pass


class Settings(CSettings, frozen=True):
    def target(self, folder: Path) -> UsersModel:
        return UsersModel(self, folder)
