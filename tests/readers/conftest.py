from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent.parent / "cases"


@pytest.fixture
def write(tmp_path):
    """Write text as UTF-8, or bytes, and return the path."""

    def call(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return call
