import os

import pytest
from hypothesis import HealthCheck, settings
from support.backends import backend, location, pytest_terminal_summary  # noqa: F401 - for pytest

from scratchpad import Scratchpad

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# What a developer's shell may hold must not steer a test, or reach their own store.
_SETTINGS = (
    "SCRATCHPAD_",
    "MCP_",
    "MONGODB_URI",
    "PORT",
    "CLAUDE_",
    "OPENAI_",
    "ANTHROPIC_",
    "VISUAL",
    "EDITOR",
)


@pytest.fixture(autouse=True)
def private_environment(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(_SETTINGS) and not name.startswith("SCRATCHPAD_TEST_"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home" / name.lower()))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Clock:
    """A clock that moves only when told."""

    def __init__(self):
        self.now_ms = 1_800_000_000_000

    def __call__(self):
        return self.now_ms

    def advance(self, *, days=0, seconds=0):
        self.now_ms += int((days * 86_400 + seconds) * 1000)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def db_path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def pads(db_path, clock):
    """The Python API on a new SQLite store."""
    with Scratchpad.open(db_path, project="default", clock=clock) as opened:
        yield opened


@pytest.fixture
def any_pads(location, clock):  # noqa: F811
    """The Python API on a new store of each kind."""
    with Scratchpad.open(location, project="default", clock=clock) as opened:
        yield opened
