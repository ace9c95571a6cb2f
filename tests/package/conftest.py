"""The package comes from the build folder, where ./dev test leaves it."""

import sys

import pytest

from conftest import PROGRAMS, Program

sys.path.insert(0, str(PROGRAMS / "python"))


@pytest.fixture
def command(tmp_path):
    return Program(PROGRAMS / "ketseal", tmp_path)


@pytest.fixture
def keys(tmp_path):
    import ketseal

    return ketseal.keygen(tmp_path / "lab")


@pytest.fixture
def python(tmp_path, monkeypatch):
    """Another interpreter that can import the package."""
    monkeypatch.setenv("PYTHONPATH", str(PROGRAMS / "python"))
    return Program(sys.executable, tmp_path)
