"""Opening a store for upkeep, which must never be what makes one."""

from pathlib import Path
from typing import Any

import click

from scratchpad import settings
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.model import Limits
from scratchpad.store import open_store


def open_existing(location: str | Path | None, **options: Any) -> Scratchpad:
    """Open it until the command ends, or raise `NotFoundError`. `options` are those of `Scratchpad.open`."""
    location = location or settings.store_location()
    open_store(location, lock_wait_seconds=Limits().lock_wait_seconds, read_only=True, create=False).close()
    return click.get_current_context().with_resource(Scratchpad.open(location, **options))
