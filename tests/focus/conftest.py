from datetime import datetime
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def sample():
    return Path(__file__).with_name("sample.md").read_text(encoding="utf-8")


@pytest.fixture
def file(tmp_path, clock):
    """Where the focus file belongs, at 16:30 local time on the day after the sample's last."""
    clock.now_ms = int(datetime(2026, 3, 5, 16, 30).timestamp() * 1000)
    assert Path.home().is_relative_to(tmp_path)
    return Path.home() / "scratchpad" / "scratchpad.md"


@pytest.fixture
def saved(file, sample):
    """The sample, saved as the focus file."""
    file.parent.mkdir(parents=True)
    file.write_bytes(sample.encode())
    return file
