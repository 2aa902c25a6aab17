"""Failures that read the same on every database. `place` is a path, or a URL without its password."""

from scratchpad.errors import NotFoundError, StoreBusyError, StoreError, UnknownOutcomeError
from scratchpad.store.contract import Damage


def busy(place: object) -> StoreBusyError:
    return StoreBusyError(
        f"The store {place} is locked by another writer. Nothing was changed. Retry shortly."
    )


def overloaded(place: object) -> StoreBusyError:
    return StoreBusyError(
        f"Every connection to the store {place} is in use. Nothing was changed. Retry shortly."
    )


def absent(place: object) -> NotFoundError:
    return NotFoundError(f"There is no store at {place}. Check the place; writing a pad would make one.")


def closed(place: object) -> StoreError:
    return StoreError(f"The store {place} was closed. Open it again.")


def read_only(place: object) -> StoreError:
    return StoreError(f"The store {place} was opened read-only. Nothing was changed. Open it for writing.")


def newer_format(place: object, found: int, known: int) -> StoreError:
    return StoreError(
        f"The store {place} has format {found}, and this release reads up to {known}. "
        "It was left as it is. Upgrade Scratchpad: run `git pull` in its checkout, or install it again."
    )


def unreachable(place: object, reason: str) -> StoreError:
    return StoreError(
        f"The store {place} cannot be reached ({reason}). Nothing was changed. "
        "Check the URL and that the database is up, then retry."
    )


def refused(place: object, reason: str) -> StoreError:
    return StoreError(
        f"The store {place} refused the call ({reason}). Nothing was changed. "
        "Check the database user's password and rights, and the server's disk and log."
    )


def unknown_outcome(place: object, reason: str) -> UnknownOutcomeError:
    return UnknownOutcomeError(
        f"The store {place} did not confirm the commit ({reason}), "
        "so the change may or may not have been saved. Read before you retry, or it could be made twice."
    )


def missing_index(name: str) -> Damage:
    return Damage(f"The database's index {name} is missing.", is_derived=True)
