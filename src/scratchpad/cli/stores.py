"""Opening a store for as long as a command runs, without making one by mistake."""

from pathlib import Path
from typing import Any

import click

from scratchpad import settings
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import NotFoundError
from scratchpad.store import open_store

Location = str | Path | None
"""None leaves it to the settings."""


def is_on_server(location: Location) -> bool:
    scheme, is_url, _ = str(location or settings.store_location()).partition("://")
    return bool(is_url) and scheme != "sqlite"


def require(location: Location) -> None:
    """Raise `NotFoundError` if there is no store, and `StoreError` if it cannot be used."""
    location, wait_seconds = location or settings.store_location(), settings.limits().lock_wait_seconds
    open_store(location, lock_wait_seconds=wait_seconds, read_only=True, create=False).close()


def exists(location: Location) -> bool:
    try:
        require(location)
    except NotFoundError:
        return False
    return True


def open_or_create(location: Location, **options: Any) -> Scratchpad:
    """`options` are those of `Scratchpad.open`."""
    return click.get_current_context().with_resource(Scratchpad.open(location, **options))


def open_existing(location: Location, **options: Any) -> Scratchpad:
    require(location)
    return open_or_create(location, **options)
