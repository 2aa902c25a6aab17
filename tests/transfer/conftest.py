import itertools
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from scratchpad import Scratchpad


@pytest.fixture
def samples(tmp_path):
    """Databases that the original servers made, with their rows as JSON."""
    return Path(shutil.copytree(Path(__file__).with_name("samples"), tmp_path / "samples"))


@pytest.fixture
def store(tmp_path, clock):
    """Opens more stores. Every look at the clock moves it on."""
    ticks = itertools.count()

    def open_store(name, **options):
        location = name if "://" in name else tmp_path / f"{name}.db"
        options = {"project": "default", "clock": lambda: clock() + next(ticks), **options}
        return stack.enter_context(Scratchpad.open(location, **options))

    with ExitStack() as stack:
        yield open_store
