import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    def write(name, content):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def changes(boxexp_says):
    """The labels in each list of `diff` that is not empty."""

    def changes(*arguments):
        said = boxexp_says("diff", *arguments, "--json")
        assert said.error is None
        return {kind: [one["label"] for one in entries] for kind, entries in json.loads(said.out).items() if entries}

    return changes
