"""Databases behind one narrow contract."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scratchpad import settings
from scratchpad.errors import InvalidInputError, StoreError
from scratchpad.store.contract import Store
from scratchpad.store.sqlite import SqliteStore


def open_store(
    location: str | Path, *, lock_wait_seconds: float, read_only: bool = False, create: bool = True
) -> Store:
    """Open the store at a file path or database URL, making it if there is none and `create` allows."""
    scheme, is_url, rest = str(location).partition("://")
    if not is_url or scheme == "sqlite":
        path = settings.expanded(rest if is_url else location).absolute()
        return SqliteStore(path, lock_wait_seconds=lock_wait_seconds, read_only=read_only, create=create)
    if scheme in ("postgresql", "postgres"):
        with _needing_extra("postgres"):
            from scratchpad.store.postgres import PostgresStore
        return PostgresStore(
            str(location), lock_wait_seconds=lock_wait_seconds, read_only=read_only, create=create
        )
    if scheme in ("mongodb", "mongodb+srv"):
        with _needing_extra("mongo"):
            from scratchpad.store.mongo import MongoStore
        return MongoStore(
            str(location), lock_wait_seconds=lock_wait_seconds, read_only=read_only, create=create
        )
    # The rest of a URL may hold a password, so only its scheme is shown.
    raise InvalidInputError(
        f"{scheme}:// is not a kind of store that Scratchpad knows. "
        "Give a file path, or a postgresql:// or mongodb:// URL."
    )


@contextmanager
def _needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        if (error.name or "").startswith("scratchpad"):
            raise
        raise StoreError(
            f"This database's driver is not installed. Install Scratchpad with its `{extra}` extra: "
            f"in its checkout, run `./scripts/install all`, or give '.[{extra}]' to pip or uv as before."
        ) from error
