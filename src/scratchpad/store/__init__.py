"""Databases behind one narrow contract."""

from pathlib import Path

from scratchpad.errors import InvalidInputError
from scratchpad.store.contract import Store
from scratchpad.store.sqlite import SqliteStore


def open_store(location: str | Path, *, lock_wait_seconds: float, read_only: bool = False) -> Store:
    """Open the store at a file path or database URL, making it if there is none."""
    scheme, is_url, rest = str(location).partition("://")
    if not is_url or scheme == "sqlite":
        path = Path(rest if is_url else location).expanduser().absolute()
        return SqliteStore(path, lock_wait_seconds=lock_wait_seconds, read_only=read_only)
    # The rest of a URL may hold a password, so only its scheme is shown.
    raise InvalidInputError(f"{scheme}:// is not a kind of store that Scratchpad knows. Give a file path.")
