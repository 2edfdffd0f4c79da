"""firstbyte's pytest entry point. It loads the plugin only in a project with a firstbyte.toml."""

from pathlib import Path

import pytest


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    here = early_config.invocation_params.dir
    named = early_config.known_args_namespace.file_or_dir
    starts = [here, *(here / Path(argument.partition("::")[0]) for argument in named)]
    folders = [early_config.rootpath, *(up for start in starts for up in (start, *start.parents))]
    if any((folder / "firstbyte.toml").is_file() for folder in folders):
        early_config.pluginmanager.import_plugin("firstbyte.pytest_plugin")
