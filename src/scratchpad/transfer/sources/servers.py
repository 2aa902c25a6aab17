"""Looking at a database server before opening it as a store, which would make one where there is none."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from scratchpad.errors import NotFoundError, StoreError
from scratchpad.model import Limits
from scratchpad.store import open_store, urls
from scratchpad.transfer import records
from scratchpad.transfer.sources import workspace


@contextmanager
def opened(url: str, limits: Limits, destination: str) -> Iterator[records.Source | None]:
    """None if it holds a Scratchpad store."""
    if url.startswith("mongodb") and find_spec("pymongo"):
        with _mongo(url, limits, destination) as found:
            yield found
        return
    try:
        open_store(url, lock_wait_seconds=limits.lock_wait_seconds, read_only=True, create=False).close()
    except NotFoundError:
        raise _nothing_in(urls.without_secrets(url)) from None
    yield None


@contextmanager
def _mongo(url: str, limits: Limits, destination: str) -> Iterator[records.Source | None]:
    from pymongo.errors import PyMongoError

    from scratchpad.store.mongo.store import connect, reason_of

    place = urls.without_secrets(url)
    try:
        with connect(url) as client:
            db = client.get_default_database("scratchpad")
            collections = db.list_collection_names()
            # Once a store has been made beside the old collections, they are out of date.
            has_moved_on = place != destination and db.scratchpad_rows.find_one(projection=[]) is not None
            if workspace.COLLECTION in collections and not has_moved_on:
                yield workspace.source(db, limits)
            elif "scratchpad_format" in collections:
                yield None
            else:
                raise _nothing_in(place)
    except PyMongoError as error:
        raise StoreError(
            f"{place} cannot be read: {reason_of(error)}. Check the URL and the server."
        ) from None


def _nothing_in(place: str) -> NotFoundError:
    return NotFoundError(f"{place} holds nothing that can be imported. Check the database's name in the URL.")
