from contextlib import ExitStack, closing

import pytest

from scratchpad.store import open_store


@pytest.fixture
def opened():
    """Opens stores, and closes them after the test."""
    with ExitStack() as stack:

        def open_one(location, lock_wait_seconds=30, **options):
            store = open_store(location, lock_wait_seconds=lock_wait_seconds, **options)
            return stack.enter_context(closing(store))

        yield open_one


@pytest.fixture
def store(location, opened):
    return opened(location)
