"""firstbyte's pytest entry point. It loads the plugin only in a project with a firstbyte.toml."""

import sys
from pathlib import Path

import pytest

CONFIG, PLUGIN = "firstbyte.toml", "firstbyte.pytest_plugin"


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    here, root = early_config.invocation_params.dir, early_config.rootpath
    named = early_config.known_args_namespace.file_or_dir
    starts = [here, root, *(here / argument.partition("::")[0] for argument in named)]
    starts += [root / folder for folder in early_config.getini("testpaths")]
    if any((up / CONFIG).is_file() for start in starts for up in (start, *start.parents)):
        early_config.pluginmanager.import_plugin(PLUGIN)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name != CONFIG:
        return None
    parent.config.pluginmanager.import_plugin(PLUGIN)  # a file further down is met only now
    suites: pytest.Collector = sys.modules[PLUGIN].collect_suites(file_path, parent)
    return suites
