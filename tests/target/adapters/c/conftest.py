import json

import pytest

from firstbyte.target import registry


@pytest.fixture
def project(tmp_path):
    """Write files and a [targets.mine], and give that target."""
    folder = tmp_path / "my projéct, 2"

    def project(files, **settings):
        table = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
        for name, text in {
            **files,
            "firstbyte.toml": "\n".join(["[targets.mine]", *table]),
        }.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return registry.find("mine", folder)

    project.folder = folder
    return project
